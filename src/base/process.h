/* The one module that starts programs. No shell is involved, and no child sees a GitHub
 * token. */
#pragma once

#include "base/command.h"
#include "base/error.h"

typedef struct {
    int status; /* the exit code, or minus the signal */
    bool timed_out;
    bool overflowed; /* Either output passed LIMIT_CAPTURE_BYTES, and lost its start. */
    double seconds;
    GString *out, *errors;
    void *data; /* the command's */
    struct Plumbing *plumbing;
} Process;

Process *process_start(const Command *command, GError **error);

/* Waits until one of the running processes ends, takes it out of the array and returns it.
 * On an interruption or a failed write it stops them all and returns NULL. */
Process *process_wait_any(GPtrArray *running, GError **error);

Process *process_run(const Command *command, GError **error);

/* Returns the trimmed output of a command that must exit 0. Otherwise the error quotes its
 * complaint. */
char *process_output(const Command *command, GError **error);

/* Stops the process and all that it started, if it still runs. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* Hands the terminal to a command until it ends. */
bool process_interact(const Command *command, int *status, GError **error);

/* Searches the PATH of an environment, or our own for NULL. */
char *process_find_program(const char *name, char *const *environment);
