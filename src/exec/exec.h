/* An executor carries out what the stages of a replay decide. It has three back ends: one runs
 * each step on this machine (host.h), one writes it into a shell script (script.h), and one puts
 * it inside CI's image and hands it to either of those (container.h).
 *
 * A stage never asks which it has. A script makes the most hopeful answer instead: each step
 * succeeds and prints nothing, and each file that its steps could have made is there. */
#pragma once

#include "base/files.h"
#include "exec/step.h"

void exec_free(Executor *exec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executor, exec_free)

/* A step that fails still has an output. NULL means that it could not be run at all. */
StepOutput *exec_run(Executor *exec, const Step *step, GError **error);

/* Runs the steps at once, and returns their StepOutputs in the same order. */
GPtrArray *exec_run_together(Executor *exec, const Step *steps, guint count, GError **error);

/* Returns what a brief command prints if it succeeds, or NULL. It has no log, and a script leaves
 * it out. */
char *exec_query(Executor *exec, const Step *step);

/* Returns a program's path in the place where the steps run, or NULL. */
char *exec_find_program(Executor *exec, const char *name);

/* Tells whether a file exists in the place where the steps run. */
bool exec_finds(Executor *exec, const char *path);

/* Whether the steps are only written into a script. A stage then skips what cirepro would do in
 * its own process, such as a download or a look at what a step made, and assumes the outcome. */
bool exec_is_dry(const Executor *exec);

/* The same test, which also has the script say what it leaves unsettled. */
bool exec_leaves_open(Executor *exec, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool exec_chore(Executor *exec, const Chore *chore, GError **error);

/* Returns a step as a line of shell text, for a chore's script. */
char *exec_spell(Executor *exec, const Step *step);

/* These are chores that a script does too. */
bool exec_write_file(Executor *exec, const char *path, const char *text, GError **error);
bool exec_make_directory(Executor *exec, const char *path, GError **error);

/* These are chores that a script has no need of. There, *lock stays NULL. */
bool exec_write_own_file(Executor *exec, const char *path, const char *text, GError **error);
bool exec_remove(Executor *exec, const char *path, GError **error);
bool exec_lock(Executor *exec, const char *name, LockMode mode, Lock **lock, GError **error);

/* Tells the user something, or writes it as a comment. The executor is an Announcer's data. */
void exec_announce(const char *text, void *exec);

/* Writes a comment that only the reader of a script needs. */
void exec_comment(Executor *exec, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Lets later steps reach a directory of this machine, from a sandbox or a container. It replaces
 * what was said of the same directory before. */
void exec_share(Executor *exec, const char *directory, Sharing sharing);

/* Returns the sandbox of the steps, or NULL. Any other command that runs their code, or has their
 * variables, must be given it. */
const Sandbox *exec_sandbox(const Executor *exec);

/* Returns what goes before a command to run it on a terminal in the place where the steps run.
 * It is NULL when that is this machine. */
GStrv exec_terminal_wrapper(Executor *exec, const char *directory, char *const *environment);

/* This is the environment that steps start from. */
char *const *exec_environment(const Executor *exec);
void exec_set_variables(Executor *exec, char *const *variables);

/* This tells the places where steps run apart, for naming what is built there. It is "" for trusted
 * code on this machine. */
const char *exec_identity(const Executor *exec);

/* Returns the path of a file among this replay's own, which steps can reach. */
char *exec_path(const Executor *exec, const char *name);

/* Returns such a path for a report that a coming step writes; `ahead` is 0 for the next step. */
char *exec_report_path(const Executor *exec, guint ahead, const char *name);

/* Returns the directory for an entry of some kind in the cache, such as a build. Untrusted code has
 * entries of its own. */
char *exec_cache_path(const Executor *exec, const char *kind, const char *entry);
