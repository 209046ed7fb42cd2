/* Two checks in one file can read alike, and then only their lines tell them apart. This module
 * decides that from the file's text, in CI's version and in the one that ran here. */
#pragma once

#include "match/compare.h"

typedef struct {
    const Failure *failure; /* Its place gives the line. */
    const char *text;       /* This is the whole file, in the version that it ran. */
} FailureInFile;

/* `output` is all that the local run printed, since several of its checks may have failed. */
LineMatch same_line(FailureInFile ci, FailureInFile here, const char *output);
