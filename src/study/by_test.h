/* A comparison of a recipe with several tests is taken apart here, so that one test's failure
 * cannot hide another's pass in the same cell. */
#pragma once

#include "study/comparison.h"

/* This is what a comparison says of one test. */
typedef struct {
    const TestResult *test; /* This is borrowed from the first cell that has it. It may be NULL. */
    Comparison *comparison; /* Each cell has only this test, or none, and has no recipe text. */
    GArray *numbers;        /* These guints give each cell's place in the whole, from 1. */
} TestView;

/* Returns a TestView for each test, in order of first appearance, and always at least one. They
 * borrow from the comparison. */
GPtrArray *by_test(const Comparison *comparison);
