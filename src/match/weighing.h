/* The state of one comparison of two failures. It is private to likeness.c and own_words.c, whose
 * rules each look at one fact. A comparison starts as a full match, and rules can only lower it. */
#pragma once

#include "match/facts.h"
#include "match/resemblance.h"

typedef struct {
    const Facts *ci, *here;
    const Circumstances *circumstances;
    bool cause_agrees; /* Some rule found that the two name one cause, if only in part. */
    Resemblance result;
} Weighing;

/* Lowers the match to this likeness. The first reason for the lowest likeness is the one kept. */
void weighing_lower(Weighing *weighing, Likeness likeness, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Makes the two differ in a way that their signatures show, so that no reason is needed. */
void weighing_reject(Weighing *weighing);

/* These compare what the test said in its own words: its complaints and last words, the traces and
 * remarks of one report, and how far it got. */
void weigh_own_words(Weighing *weighing);
void weigh_labels(Weighing *weighing);
void weigh_progress(Weighing *weighing);
