/* The one place that starts programs. No shell is involved, and no child sees a GitHub token. */
#pragma once

#include "base/error.h"

/* Everything here is borrowed, and needed only during process_start. */
typedef struct {
    char *const *argv;
    int (*function)(void *data); /* when set, runs in a forked copy of cirepro instead of argv */
    char *const *environment;    /* NULL: our own */
    const char *directory;
    const char *input;    /* standard input; NULL: empty */
    gsize input_length;   /* 0: up to the first NUL */
    const char *log_path; /* all output is kept here too */
    bool merge_errors;    /* standard error goes into out */
    bool spare_daemons;   /* what it leaves running when it ends by itself may stay */
    double timeout;       /* seconds; 0: none */
    char *const *on_stop; /* a command to run when it has to be stopped */
    void (*on_output)(const char *latest, void *data); /* called with "" while it is silent */
    void *data;
} Command;

typedef struct {
    int status; /* exit code, or minus the signal */
    bool timed_out;
    bool overflowed; /* out or errors passed LIMIT_CAPTURE_BYTES, and lost their start */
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

/* The trimmed output of a command that must exit 0; otherwise the error quotes its complaint. */
char *process_output(const Command *command, GError **error);

/* Stops the process and all that it started, if it still runs. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* Hands the terminal to a command until it ends. */
bool process_interact(const Command *command, int *status, GError **error);

/* Searches the PATH of an environment (NULL: our own). */
char *process_find_program(const char *name, char *const *environment);
