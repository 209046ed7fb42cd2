/* What experiments showed to be no part of a fault: the lines that a passing run prints too, the
 * words that change between two runs of one test, and the names of either side's device. */
#pragma once

#include "failure/failure.h"

typedef struct {
    GHashTable *chatter; /* lines of passing runs; NULL before the first */
    GStrv templates;     /* lines with a wildcard for each word that varies */
    GStrv names;
    char *missing_file;   /* A passing run could not open this one either. */
    bool progress_varies; /* Two runs got differently far. */
} VolatileOutput;

void volatile_output_clear(VolatileOutput *volatiles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VolatileOutput, volatile_output_clear)

/* Names are learnt before anything else. */
void volatile_output_learn_device(VolatileOutput *volatiles, const Device *device);
void volatile_output_learn_name(VolatileOutput *volatiles, const char *name);

void volatile_output_learn_from_pass(VolatileOutput *volatiles, const char *output);

/* The two failures are from one test, in one set-up. */
void volatile_output_learn_from_rerun(VolatileOutput *volatiles, const Fault *first,
                                      const Fault *second);

/* Return some words of a signature in the form in which they are compared. The second
 * returns NULL when they are chatter. */
char *volatile_output_steady(const VolatileOutput *volatiles, const char *words);
char *volatile_output_filter(const VolatileOutput *volatiles, const char *words);

/* Where a signature is chatter, puts the first complaint that is not in its place. */
void volatile_output_drop_chatter(const VolatileOutput *volatiles, Fault *fault);
