/* Carries out the steps that the stages of a replay decide on: on this machine, or inside CI's
 * image (container.h). In a dry run it writes them into a shell script instead, and gives the most
 * hopeful answers: each step succeeds and prints nothing, and each file that it could make exists.
 */
#pragma once

#include "base/files.h"
#include "base/sandbox.h"

/* One program to run, with its output kept in a log. Everything in it is borrowed. */
typedef struct {
    const char *label; /* one word, which names the log */
    const char *doing; /* told to the user, such as "building"; may be NULL */
    char *const *argv;
    char *const *by_hand;     /* what a script has instead, if argv needs our helpers */
    char *const *environment; /* the whole of it; NULL for exec_environment() */
    char *const *variables;   /* set on top of it */
    const char *directory;
    double timeout;            /* in seconds; 0 for none */
    bool is_test;              /* so it needs no network */
    bool may_download;         /* though it is a test */
    bool is_users;             /* their own build, which no sandbox would make safer */
    bool is_engine;            /* the user's container engine, which needs all their variables */
    bool is_apart;             /* It has no dealings with the steps that run at the same time. */
    void (*watch)(void *data); /* This is called several times a second while it runs. */
    void *data;
} Step;

typedef struct {
    int status; /* the exit code, or minus the signal */
    bool timed_out;
    char *text; /* standard output and standard error, as valid UTF-8 */
    char *log_path;
} StepOutput;

void step_output_free(void *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StepOutput, step_output_free)

/* The program's own words on why it failed, and the path of its log, for a reason. */
char *step_complaint(const StepOutput *output);

typedef struct Executor Executor;

/* The steps' logs go into the directory, which must exist before one runs. */
Executor *exec_new(const char *directory);

/* Adds to the caller's script, which will work in the directory. It runs nothing, changes no file
 * and uses no network. */
Executor *exec_new_dry(const char *directory, GString *script);

void exec_free(Executor *exec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executor, exec_free)

/* In a dry run a stage skips what cirepro would do in its own process, such as a download or a look
 * at what a step made, and assumes the outcome. */
bool exec_is_dry(const Executor *exec);

/* The same test, which also has the script say what it leaves unsettled. */
bool exec_leaves_open(Executor *exec, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These write only into a script: a comment, and shell text as it is. */
void exec_comment(Executor *exec, const char *format, ...) G_GNUC_PRINTF(2, 3);
void exec_script(Executor *exec, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A step as one line of shell text. */
char *exec_spell(Executor *exec, const Step *step);

/* Tells the user something, or writes it as a comment. The executor is an Announcer's data. */
void exec_announce(const char *text, void *exec);

/* A step that fails still has an output. NULL means that it could not be run at all. */
StepOutput *exec_run(Executor *exec, const Step *step, GError **error);

/* Runs the steps at once, and returns their StepOutputs in the same order. */
GPtrArray *exec_run_together(Executor *exec, const Step *steps, guint count, GError **error);

/* What a brief command prints if it succeeds, or NULL. It has no log, and a script leaves it out.
 */
char *exec_query(Executor *exec, const Step *step);

/* These look where the steps run. */
char *exec_find_program(Executor *exec, const char *name);
bool exec_finds(Executor *exec, const char *path);

/* A script does these too. */
bool exec_write_file(Executor *exec, const char *path, const char *text, GError **error);
bool exec_make_directory(Executor *exec, const char *path, GError **error);

/* A script has no need of these. There, *lock stays NULL. */
bool exec_write_own_file(Executor *exec, const char *path, const char *text, GError **error);
bool exec_remove(Executor *exec, const char *path, GError **error);
bool exec_lock(Executor *exec, const char *name, LockMode mode, Lock **lock, GError **error);

/* The directory is the user's, so exec_remove moves things from there to the result's directory. */
void exec_spare(Executor *exec, const char *directory);
/* Lets later steps reach a directory of this machine, from a sandbox or a container. It replaces
 * what was said of the same directory before. */
void exec_share(Executor *exec, const char *directory, Sharing sharing);

/* Shows a writable directory at a second place too, where bubblewrap or a container can. */
void exec_mount(Executor *exec, const char *directory, const char *place);

/* The steps' sandbox, or NULL. Any other command that runs their code, or has their variables, must
 * be given it. */
const Sandbox *exec_sandbox(const Executor *exec);

/* What goes before a command to run it on a terminal in the container; NULL without one. */
GStrv exec_terminal_wrapper(Executor *exec, const char *directory, char *const *environment);

/* The environment that steps start from. */
char *const *exec_environment(const Executor *exec);
void exec_set_variables(Executor *exec, char *const *variables);

/* Tells apart where steps run, to name what is built there; "" for trusted code on this machine. */
const char *exec_identity(const Executor *exec);

/* The path of a file among this replay's own, which steps can reach. */
char *exec_path(const Executor *exec, const char *name);

/* One in the result's directory, for a later reader of the result. Steps may not reach it. */
char *exec_result_path(const Executor *exec, const char *name);

/* A path that steps can reach, for a report that a coming step writes; `ahead` is 0 for the next
 * step. */
char *exec_report_path(const Executor *exec, guint ahead, const char *name);

/* The directory for an entry of the cache, such as a build. Untrusted code has entries of its own.
 */
char *exec_cache_path(const Executor *exec, const char *kind, const char *entry);
