/* Reads lit's result file, which is the only thing that a pass is taken from. */
#pragma once

#include "result/verdict.h"

/* One run of one test. Its texts are borrowed for the length of the handler's call. */
typedef struct {
    const char *name;
    const char *code; /* lit's word for the outcome, such as PASS or XFAIL */
    const char *output;
} LitResult;

typedef void LitResultHandler(const LitResult *result, void *data);

/* Hands over each run in the file. A file that is missing has none. */
void lit_results_read(const char *path, LitResultHandler *handler, void *data);

/* The same for a file that is still growing. It starts at *position, and moves that on. */
void lit_results_follow(const char *path, long *position, LitResultHandler *handler, void *data);

Observation *lit_result_observe(const LitResult *result);

/* Returns the text of each RUN line that was started. */
GStrv lit_result_run_lines(const LitResult *result);
