/* Repeats a command that runs tests, with their neighbours around it, for the runners that have no
 * way of their own. */
#pragma once

#include "runner/bench.h"

/* One run of the command. Everything in it is borrowed. */
typedef struct {
    const Bench *bench;
    const StepOutput *output;
    const char *report_path;
    const void *data; /* the command's observe_data */
} CommandRun;

typedef struct {
    char *const *argv;
    /* If this is set, one more word is added: this, and the path of a report for it to write. */
    const char *report_prefix;
    const char *directory;
    const char *writes_in;  /* The test's own files go here; NULL means `directory`. */
    char *const *variables; /* set on top of the placement's */
    double timeout;
    bool may_download;
    bool runs_others; /* Another test may be what hangs, so `observe` is told of that too. */
    Observation *(*observe)(const Test *test, const CommandRun *run);
    const void *observe_data;
    /* This returns the command of the test's neighbour `name`; `program` is argv[0]. It is NULL if
     * the runner cannot run neighbours. */
    GStrv (*neighbour)(const Bench *bench, const Test *test, const char *program, const char *name);
    const char *sign_of_running; /* A neighbour that really ran has this pattern in its output. */
    /* This returns one command for several tests, `width` at a time. It is NULL if each test needs
     * a process of its own. */
    GStrv (*join)(const Bench *bench, const GPtrArray *tests, guint width);
} TestCommand;

/* Every run starts from the files that the first one found. */
bool repeat_command(const Bench *bench, const Test *test, const TestCommand *command,
                    const Repeats *repeats, const Observer *observer, GError **error);

/* The same for a command that runs all of these tests at once. */
bool repeat_command_for_all(const Bench *bench, const GPtrArray *tests, const TestCommand *command,
                            const Repeats *repeats, const Observer *observer, GError **error);

/* Runs each test once: all by one command, or side by side if there is one for each. Sets *wrote if
 * a test may have met a file that another wrote. */
bool run_commands_once(const Bench *bench, const GPtrArray *tests, const TestCommand *commands,
                       guint count, const Observer *observer, bool *wrote, GError **error);
