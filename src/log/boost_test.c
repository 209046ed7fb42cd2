/* This file reads the failures of Boost.Test, each of which is one line that names its case. */
#include "log/scanner.h"

bool boost_test_feed(Scanner *scanner, const Line *line)
{
    if (!strstr(line->text, " in \""))
        return false;
    g_autofree char *test = pattern_capture("\\berror:? in \"([^\"]+)\": ", line->text);
    if (!test)
        return false;
    scanner->testing = true;
    /* A case goes on after a failed check, and the first one tells the most. */
    if (g_hash_table_contains(scanner->by_name, test))
        return true;

    g_autoptr(Excerpt) output = excerpt_new();
    excerpt_add(output, line->text, line->number);
    Failure *failure = failure_create(RUNNER_UNKNOWN, test, line->number);
    diagnose(output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    scanner_add(scanner, failure);
    return true;
}
