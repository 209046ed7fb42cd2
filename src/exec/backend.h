/* This is what a back end of the executor provides. It is private to src/exec/, and exec.h says
 * what each operation means. */
#pragma once

#include "exec/step.h"

typedef struct {
    /* The outputs are ready, each with its log's path, and this fills them in. */
    bool (*run)(Executor *exec, const Step *steps, const GPtrArray *outputs, GError **error);
    char *(*query)(Executor *exec, const Step *step);
    char *(*find_program)(Executor *exec, const char *name);
    bool (*finds)(Executor *exec, const char *path);
    bool (*chore)(Executor *exec, const Chore *chore, GError **error);
    char *(*spell)(Executor *exec, const Step *step);
    void (*announce)(Executor *exec, const char *text);
    char *(*cache_entry)(const Executor *exec, const char *kind, const char *entry);

    /* These may be NULL. */
    void (*comment)(Executor *exec, const char *text);
    GStrv (*terminal_wrapper)(Executor *exec, const char *directory, char *const *environment);
    void (*clear)(Executor *exec);
} Backend;

/* Each back end's own struct starts with this one. */
struct Executor {
    const Backend *backend;
    char *directory; /* It holds the logs, */
    char *work;      /* and this the files that steps read and write. It may be the same. */
    GStrv environment;
    char *identity;
    Sandbox *sandbox; /* It lists what is shared, even where its kind is SANDBOX_NONE. */
    GStrv scratch;    /* These directories are removed with the executor. */
    bool dry;
    bool untrusted;
    bool was_offline; /* Some step has run without the network. */
    guint steps;      /* It counts the steps so far, to number their logs. */
};

/* Allocates a back end's struct of this size. It starts with this machine's environment. */
void *exec_new(size_t size, const Backend *backend, const char *directory);

/* Returns the environment that a step runs in. */
GStrv exec_step_environment(const Executor *exec, const Step *step);

/* Returns a step as shell text that sets only what differs from the executor's environment. */
char *exec_spell_plainly(Executor *exec, const Step *step);
