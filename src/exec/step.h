/* These are the two kinds of work that a stage hands to an executor: steps and chores. */
#pragma once

#include "base/sandbox.h"

typedef struct Executor Executor;

/* A step is one program to run, with its output kept in a log. Everything in it is borrowed. */
typedef struct {
    const char *label; /* This one word names the step's log. */
    const char *doing; /* The user is told this, such as "building", unless it is NULL. */
    char *const *argv;
    char *const *by_hand;     /* A script has this command instead, if argv needs our helpers. */
    char *const *environment; /* This is the whole of it; NULL means exec_environment(). */
    char *const *variables;   /* These are set on top of it. */
    const char *directory;
    double timeout;       /* It is in seconds, and 0 means none. */
    char *const *on_stop; /* This command stops the step where a signal would not reach it. */
    bool is_test;         /* It has no need of the network. */
    bool is_engine;       /* It is the user's container engine, which needs all their variables. */
} Step;

typedef struct {
    int status; /* This is the exit code, or minus the signal. */
    bool timed_out;
    char *text; /* It holds standard output and standard error, as valid UTF-8. */
    char *log_path;
} StepOutput;

void step_output_free(void *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepOutput, step_output_free)

/* Returns the program's own words on why it failed, and the path of its log, for a reason. */
char *step_complaint(const StepOutput *output);

/* A chore is work that cirepro does in its own process, such as a download or a look at what a
 * step made. A script does not call `perform`, so whatever that would fill in keeps the value
 * that the stage assumed beforehand. */
typedef struct {
    bool (*perform)(void *data, GError **error);
    void *data;
    const char *script; /* This shell text does the same, if a script needs it done. */
    const char *open;   /* This says what a script has to leave unsettled. */
} Chore;
