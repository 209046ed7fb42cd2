/* The state of one comparison of two failures. It is private to comparison.c and own_words.c, whose
 * rules each look at one fact. A comparison starts as a full match, and rules can only lower it. */
#pragma once

#include "match/facts.h"
#include "match/volatile_output.h"

/* These are what a comparison of two failures takes and gives. comparison.h makes the comparison.
 */
typedef enum {
    LIKENESS_NONE,      /* Some fact conflicts. */
    LIKENESS_NAME,      /* One of the two shows little more than its test's name. */
    LIKENESS_STATUS,    /* They ended alike, but their causes could not be compared in full. */
    LIKENESS_SIGNATURE, /* They name the same cause. */
    LIKENESS_COUNT
} Likeness;
extern const char *const likeness_names[LIKENESS_COUNT];
/* TRANSITION */
#define Strength Likeness
#define strength_names likeness_names
#define MATCH_NONE LIKENESS_NONE
#define MATCH_NAME LIKENESS_NAME
#define MATCH_STATUS LIKENESS_STATUS
#define MATCH_SIGNATURE LIKENESS_SIGNATURE

/* Whether the lines of two failures are the same line of the source, once edits are allowed for. */
typedef enum { LINES_UNKNOWN, LINES_SAME, LINES_OTHER } LineMatch;

/* What a replay knows of its run, beyond the failure. Zero stands for unknown. */
typedef struct {
    const VolatileOutput *noise;
    LineMatch lines;
    bool same_tree;      /* It ran exactly the commit that CI tested. */
    bool other_compiler; /* Its compiler was not CI's. */
    bool will_fail_toggled;
} Circumstances;

typedef struct {
    Likeness likeness;
    bool certain; /* They match in something that only the fault could have printed. */
    char *reason; /* The caller owns it. It says why they match less than fully, or is NULL. */
} Resemblance;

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
