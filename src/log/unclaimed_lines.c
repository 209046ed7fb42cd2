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
    if (failure_breaks_build(failure)) {
        /* CMake's own trial of the compiler is a part of configuring. */
        if (strstr(scanner->loose->text->str, "is not able to compile a simple"))
            failure->kind = KIND_CONFIGURE;
        failure->runner = RUNNER_BUILD;
        if (failure->kind == KIND_CONFIGURE)
            failure->runner = RUNNER_CONFIGURE;
    } else if (build->check_program && build->ran_cases && failure->kind != KIND_INFRASTRUCTURE) {
        /* A googletest binary that failed outside its cases, as at exit, is run whole. */
        failure->runner = RUNNER_GTEST;
        failure->test = g_strdup(build->check_program);
        failure->program = g_strdup(failure->test);
        failure->test_case = g_strdup("*");
    }
}

bool unclaimed_add_failure(Scanner *scanner)
{
    g_autoptr(Failure) failure = failure_new();
    if (!diagnose(scanner->loose, 0, EVIDENCE_LOOSE, failure))
        return false;
    choose_runner(scanner, failure);
    scanner_add(scanner, g_steal_pointer(&failure));
    return true;
}
