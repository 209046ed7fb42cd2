/* One comparison of two faults. It starts as a full match, and each rule looks at one fact and can
 * only lower it. The rules for reports are in compare.c, and those for a test's own words here. */
#pragma once

#include "match/volatile_output.h"

typedef enum {
    LIKENESS_NONE,      /* Some fact conflicts. */
    LIKENESS_NAME,      /* One of the two shows little more than its test's name. */
    LIKENESS_STATUS,    /* They ended alike, but their causes could not be compared in full. */
    LIKENESS_SIGNATURE, /* They name the same cause. */
    LIKENESS_COUNT
} Likeness;
extern const char *const likeness_names[LIKENESS_COUNT];

/* Whether the lines of two failures are the same line of the source, once edits are allowed for. */
typedef enum {
    LINES_UNKNOWN,
    LINES_SAME,
    LINES_OTHER,
    LINES_RENAMED, /* not known to be other lines, in a file that has a new name */
} LineMatch;

/* What a replay knows of its run, beyond the failure. Zero stands for unknown. */
typedef struct {
    const VolatileOutput *volatiles;
    LineMatch lines;
    bool same_tree;      /* exactly the commit that CI tested */
    bool other_compiler; /* not CI's */
    bool will_fail_toggled;
} Circumstances;

typedef struct {
    Likeness likeness;
    bool certain; /* They match in something that only the fault could have printed. */
    char *reason; /* why they match less than fully, or NULL; the caller's */
} Resemblance;

/* One side of a comparison, with its volatile output taken out. */
typedef struct {
    const Fault *fault; /* borrowed, for the facts that need no preparing */
    TestEnding ending;
    Basis basis;
    char *words;         /* that name the fault; a mere complaint is among `complaints` instead */
    GStrv frames;        /* the innermost first */
    GStrv complaints;    /* in the order printed */
    bool says_it_failed; /* in a complaint that says nothing more, which is not listed */
    GStrv last_words, progress, traces, remarks;
    bool is_brief; /* from a recipe that may have left out some of the test's own words */
    char *file;    /* without its directory */
} Facts;

Facts facts_of(const Fault *fault, const VolatileOutput *volatiles);
void facts_clear(Facts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facts, facts_clear)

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

/* Compare what the test said in its own words: its complaints and last words, the traces and
 * remarks of one report, and how far it got. */
void weigh_own_words(Weighing *weighing);
void weigh_labels(Weighing *weighing);
void weigh_progress(Weighing *weighing);
