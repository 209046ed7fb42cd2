/* intel/llvm's script for Windows, which names each program that a job's tests left running. */
#include "base/pattern.h"
#include "base/text.h"
#include "output/intel_llvm.h"
#include "output/lit_block.h"
#include "output/reading.h"

/* Windows may give a path in lower case, which lit has spelled properly. */
static bool is_known(const Reading *reading, const char *test)
{
    ARRAY_EACH (Failure, failure, reading->failures)
        if (g_ascii_strcasecmp(text_or(failure->what.name, ""), test) == 0)
            return true;
    return false;
}

/* A tool such as FileCheck only waited for a test, so it is left for when no test is named. */
static bool feed(void *state, const Line *line)
{
    Reading *reading = state;
    if (!g_str_has_suffix(line->text, " hung!"))
        return false;
    g_autofree char *path = pattern_capture("\\bTest (.+) hung!$", line->text);
    g_autofree char *test = intel_llvm_test_of_path(path);
    if (!test)
        return false;
    reading->step_explained = true;
    if (is_known(reading, test))
        return true;
    Failure *failure = lit_failure_from_name("TIMEOUT", test, line->number);
    fault_set_message(&failure->fault, line->text);
    reading_add_listed(reading, failure);
    return true;
}

const Reader watchdog_reader = {.feed = {[FEED_FAULT] = feed}};
