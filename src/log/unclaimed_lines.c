/* This file keeps the lines that no recogniser took, where they may name a fault. They explain a
 * step that failed with no test or target named, and the targets that make names after the fact. */
#include "log/scanner.h"

#include "base/limits.h"
#include "failure/symptoms.h"

#define CONTEXT_LINES 24

static void remember_as_last(Scanner *scanner, const Line *line)
{
    size_t length = MIN(line->length, sizeof scanner->last_line - 1);
    /* gcc would turn a bounded memcpy into an instruction that is slow to start. */
    memmove(scanner->last_line, line->text, length);
    scanner->last_line[length] = '\0';
}

/* make names a failed target long after its errors, and these lines tie them to it. */
static bool leads_up_to_error(const Scanner *scanner, const Line *line)
{
    const char *text = line->text;
    if (scanner->build.saw_progress)
        return false;
    if (line->length && text[line->length - 1] == ':' && strstr(text, ": In instantiation of "))
        return true;
    return text_after(text, "In file included from ") || text_after(text, "from ");
}

void unclaimed_feed(Scanner *scanner, const Line *line)
{
    if (line->length)
        remember_as_last(scanner, line);
    if (symptoms_hinted(line->text, line->length)) {
        if (boost_test_feed(scanner, line))
            return;
        scanner->unclaimed_context = CONTEXT_LINES;
    } else if (scanner->unclaimed_context > 0) {
        scanner->unclaimed_context--;
    }
    if (scanner->unclaimed_context == 0 && !leads_up_to_error(scanner, line))
        return;
    if (!scanner->build.configure_failed && scanner->loose->text->len < LIMIT_BLOCK_BYTES)
        excerpt_add(scanner->loose, line->text, line->number);
}

static void choose_runner(const Scanner *scanner, Failure *failure)
{
    const BuildState *build = &scanner->build;
    if (fault_breaks_build(&failure->fault)) {
        /* CMake's own trial of the compiler is a part of configuring. */
        if (strstr(scanner->loose->text->str, "is not able to compile a simple"))
            failure->fault.kind = KIND_CONFIGURE;
        test_set_phase(&failure->what, PHASE_BUILD);
        if (failure->fault.kind == KIND_CONFIGURE)
            test_set_phase(&failure->what, PHASE_CONFIGURE);
    } else if (build->check_program && build->ran_cases &&
               failure->fault.kind != KIND_INFRASTRUCTURE) {
        /* A googletest binary that failed outside its cases, as at exit, is run whole. */
        test_set_runner(&failure->what, RUNNER_GTEST);
        failure->what.name = g_strdup(build->check_program);
        failure->what.program = g_strdup(failure->what.name);
        failure->what.test_case = g_strdup("*");
    }
}

bool unclaimed_add_failure(Scanner *scanner)
{
    g_autoptr(Failure) failure = failure_new();
    if (!diagnose(scanner->loose, 0, OUTPUT_OF_ANYTHING, &failure->fault))
        return false;
    choose_runner(scanner, failure);
    scanner_add(scanner, g_steal_pointer(&failure));
    return true;
}
