/* These are what a comparison of two failures takes and gives. likeness.h makes the comparison. */
#pragma once

#include "match/volatile_output.h"

typedef enum {
    LIKENESS_NONE,      /* Some fact conflicts. */
    LIKENESS_NAME,      /* One of the two shows little more than its test's name. */
    LIKENESS_STATUS,    /* They ended alike, but their causes could not be compared in full. */
    LIKENESS_SIGNATURE, /* They name the same cause. */
} Likeness;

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
