/* Makes the command that runs some tests of a lit suite. Where there are several runs, or the tests
 * need variables that lit would hide, lit is started through our driver, lit_driver.py. */
#pragma once

#include "runner/lit_suite.h"

typedef struct {
    GStrv argv;
    GStrv by_hand; /* plain lit, as a person would type it */
    gint64 limit;  /* Each run of a test gets this many seconds. */
} LitCommand;

void lit_command_clear(LitCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LitCommand, lit_command_clear)

/* The tests will see the variables, and their results go to the file `results`. */
bool lit_command_make(const Bench *bench, const LitSuite *suite, const GPtrArray *tests,
                      const Repeats *repeats, char *const *variables, const char *results,
                      LitCommand *command, GError **error);
