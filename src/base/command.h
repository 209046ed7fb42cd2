/* A command says what to start, and how. process.h starts it, under a guardian. */
#pragma once

#include "base/sandbox.h"

/* Everything here is borrowed, and needed only during process_start. */
typedef struct {
    char *const *argv;
    int (*function)(void *data); /* If set, this runs in a forked copy of cirepro instead. */
    char *const *environment;    /* NULL stands for our own. */
    const char *directory;
    const Sandbox *sandbox;    /* NULL leaves it all of the user's rights. */
    const char *refusals_path; /* Under Landlock, what refusals.h sees is added here. */
    const char *input;         /* the standard input, which is empty for NULL */
    gsize input_length;        /* With 0, the input ends at its first NUL. */
    const char *log_path;      /* All output is kept here too. */
    bool merge_errors;         /* Standard error goes into standard output. */
    bool spare_daemons;        /* What it leaves running when it ends by itself may stay. */
    double timeout;            /* in seconds, and 0 sets none */
    char *const *hoarders;     /* These programs of its tree keep all the output that they get. */
    char *const *on_stop;      /* This command is run when the first one has to be stopped. */
    void (*on_output)(const char *latest, void *data); /* It gets "" while all is silent. */
    void *data;
} Command;
