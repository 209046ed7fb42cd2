/* A LitSuite is where and how lit is started for one suite. lit_suite.h makes one. */
#pragma once

#include "runner/bench.h"

typedef struct {
    char *lit;         /* the path of lit.py */
    char *directory;   /* It holds the suite's site configuration. */
    GStrv params;      /* NAME=VALUE */
    GStrv environment; /* lit starts in this. */
    Lock *lock;        /* The tests write into the directory, so it is ours alone. */
} LitSuite;
