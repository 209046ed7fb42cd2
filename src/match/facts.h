/* The evidence in a failure, as separate facts with the noise taken out. Whatever compares two
 * failures works on these, and an unknown fact is NULL or zero. */
#pragma once

#include "match/volatile_output.h"

typedef struct {
    const Failure *failure; /* It is borrowed, and holds the facts that need no preparing. */
    TestEnding ending;
    Basis basis;
    char *words;         /* These name the fault. A mere complaint is among `complaints` instead. */
    GStrv frames;        /* The innermost is first. */
    GStrv complaints;    /* They are in the order in which the test printed them. */
    bool says_it_failed; /* It printed a complaint that says nothing more, which is not listed. */
    GStrv last_words, progress, traces, remarks;
    bool is_brief; /* It is from a recipe that may have left out some of the test's own words. */
    char *file;    /* It has no directory. */
} Facts;

Facts facts_of(const Failure *failure, const VolatileOutput *noise);
void facts_clear(Facts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facts, facts_clear)

/* Returns a copy of the failure whose signature is the first thing that it said beyond noise. */
Failure *failure_without_noise(const Failure *failure, const VolatileOutput *noise);
