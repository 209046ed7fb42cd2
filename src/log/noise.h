/* What experiments showed to be no part of a fault: the lines that a passing run prints too, and
 * the words that change between two runs of one test. */
#pragma once

#include "log/failure.h"

typedef struct {
    GHashTable *chatter; /* These lines came from passing runs. It is NULL before the first. */
    GStrv templates;     /* These lines have a wildcard for each word that varies. */
} Noise;

void noise_clear(Noise *noise);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Noise, noise_clear)

void noise_learn_from_pass(Noise *noise, const char *output);

/* The two failures are from one test, in one set-up. */
void noise_learn_from_rerun(Noise *noise, const Failure *first, const Failure *second);

/* Returns some words of a signature in the form in which they are compared, or NULL when they are
 * chatter. */
char *noise_filter(const Noise *noise, const char *words);
