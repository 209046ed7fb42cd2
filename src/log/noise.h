/* What experiments showed to be no part of a fault: the lines that a passing run prints too, the
 * words that change between two runs of one test, and the names of either side's device. */
#pragma once

#include "log/failure.h"

typedef struct {
    GHashTable *chatter; /* These lines came from passing runs. It is NULL before the first. */
    GStrv templates;     /* These lines have a wildcard for each word that varies. */
    GStrv names;
    char *missing_file;   /* A passing run could not open this one either. */
    bool progress_varies; /* Two runs got differently far. */
} Noise;

void noise_clear(Noise *noise);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Noise, noise_clear)

/* Names are learnt before anything else. */
void noise_learn_device(Noise *noise, const Device *device);
void noise_learn_name(Noise *noise, const char *name);

void noise_learn_from_pass(Noise *noise, const char *output);

/* The two failures are from one test, in one set-up. */
void noise_learn_from_rerun(Noise *noise, const Failure *first, const Failure *second);

/* These return some words of a signature in the form in which they are compared. The second
 * returns NULL when they are chatter. */
char *noise_steady(const Noise *noise, const char *words);
char *noise_filter(const Noise *noise, const char *words);
