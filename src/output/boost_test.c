/* The failures of Boost.Test, each of which is one line that names its case. */
#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "output/reading.h"

static bool feed(void *state, const Line *line)
{
    Reading *reading = state;
    if (!strstr(line->text, " in \""))
        return false;
    g_autofree char *test = pattern_capture("\\berror:? in \"([^\"]+)\": ", line->text);
    if (!test)
        return false;
    reading->testing = true;
    /* A case goes on after a failed check, and the first one tells the most. */
    if (reading_find(reading, test))
        return true;

    g_autoptr(Excerpt) output = excerpt_new();
    excerpt_add(output, line->text, line->number);
    Failure *failure = failure_create(RUNNER_UNKNOWN, test, line->number);
    diagnose(output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    reading_add(reading, failure);
    return true;
}

const Reader boost_test_reader = {.feed = {[FEED_FAULT] = feed}};
