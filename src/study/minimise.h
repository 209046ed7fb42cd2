/* Shrinks a list to a part that still shows a failure, by Zeller's delta debugging. It
 * drops items only on having seen the failure without them, so a flaky failure can leave the list
 * too long, but never wrong. It does no I/O. */
#pragma once

#include "base/error.h"

typedef enum {
    PART_SHOWS,
    PART_HIDES,
    PART_UNTRIED, /* The caller can afford no more trials. */
    PART_ERROR,
} PartOutcome;

typedef PartOutcome PartTester(char *const *part, void *data);

/* Keeps the items' order, and suspects the later ones first. It returns PART_HIDES once no single
 * item can be dropped, and otherwise the outcome that stopped it. */
PartOutcome minimise(GStrv *items, PartTester *test, void *data);
