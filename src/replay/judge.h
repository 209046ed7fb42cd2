/* Judging is the last stage. It has the runners run the tests, adds to each observation what the
 * earlier stages know about it, and counts it in the result. It alone writes the tests' results. */
#pragma once

#include "runner/runner.h"

/* A visitor is shown where the first test ran, for `cirepro shell`. `wrapper` is what starts a
 * command in CI's image, and is NULL without --container. */
typedef struct {
    bool (*visit)(const Result *so_far, const Scene *scene, char *const *wrapper, void *data,
                  GError **error);
    void *data;
} Visitor;

typedef struct {
    const Task *task;
    const Sources *sources; /* NULL before that stage has run */
    const Visitor *visitor; /* This may be NULL. */
    Result *result;         /* It has a test for each failure of the task, in the same order. */
} Judge;

/* Runs the tests on the bench as often as the task says, and judges each run. */
bool judge_batch(const Judge *judge, const Bench *bench, const GPtrArray *tests, GError **error);

/* Judges CI's build failures. If the build broke, that settles every test. */
void judge_build(const Judge *judge, const Context *context, const Build *build);

/* These make tests inconclusive, unless they have an outcome already. */
void judge_obstacle(const Judge *judge, const Obstacle *obstacle);
void judge_unanswered(const Judge *judge, const GPtrArray *tests, const char *reason);
