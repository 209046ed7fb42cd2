/* One command of a plan: run here or in CI's image with its output kept, or written as script. */
#pragma once

#include "base/process.h"
#include "run/run.h"

typedef struct {
    const char *label; /* one word: it names the step's log */
    char *const *argv;
    char *const *variables;
    const char *directory;
    double timeout;
    bool quiet; /* not announced */
} Step;

/* In a plan, every step succeeds and prints nothing. */
typedef struct {
    int status;
    bool timed_out;
    char *text;
    char *log_path;
} StepOutput;

void step_output_free(void *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepOutput, step_output_free)

StepOutput *step_run(Run *run, const Step *step, GError **error);

/* Runs them all at once; the StepOutputs are in the same order. */
GPtrArray *step_run_together(Run *run, const Step *steps, guint count, GError **error);

/* What a brief command prints when it succeeds, or NULL. Always NULL in a plan. */
char *step_query(Run *run, char *const *argv);

/* A program's path, in the place where the steps run, or NULL. */
char *step_find_program(Run *run, const char *name);
bool step_has_sdk(Run *run, const char *backend);

/* Our own environment, less what would change a build or test behind the recipe's back. */
GStrv step_base_environment(void);
void environment_prepend(GStrv *environment, const char *name, const char *directory);

/* What goes before a command to run it in CI's image. name lets it be stopped; NULL is for a
 * terminal. */
GStrv container_wrapper(const Run *run, const char *name, const char *directory,
                        char *const *environment);

void plan_comment(Run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);
void plan_command(Run *run, char *const *argv);
