/* Conditions are the company and the noise that a test runs in. `provoke` finds them, and a recipe
 * keeps them. */
#pragma once

#include "base/schema.h"

/* In each, the last value is the absence of the condition, typed so as to undo a recipe's. */
typedef enum { LOAD_UNSET, LOAD_CPU, LOAD_MEMORY, LOAD_NONE, LOAD_COUNT } Load;
typedef enum { CORES_UNSET, CORES_ONE, CORES_ALL, CORES_COUNT } Cores;
typedef enum { HEAP_UNSET, HEAP_POISONED, HEAP_NORMAL, HEAP_COUNT } Heap;

extern const char *const load_names[LOAD_COUNT];
extern const char *const cores_names[CORES_COUNT];
extern const char *const heap_names[HEAP_COUNT];

typedef struct {
    GStrv after;  /* These tests run before each run of the test, in this order. */
    GStrv beside; /* These run again and again while it does. */
    Load load;
    Cores cores;
    Heap heap;
} Conditions;
SCHEMA_DECLARE(Conditions, conditions)

/* Returns the tests of both lists. */
GStrv conditions_neighbours(const Conditions *conditions);
