/* This file hands each line of a log to the recognisers, in their order, until one takes it. */
#include "log/scanner.h"

static void collect_gtest_failures(Scanner *scanner)
{
    while (scanner->gtest->failures->len) {
        Failure *failure = g_ptr_array_steal_index(scanner->gtest->failures, 0);
        if (!scanner_is_bare(failure))
            text_set(&failure->what.program, scanner->build.check_program);
        scanner_add(scanner, failure);
    }
}

static bool gtest_line(Scanner *scanner, const Line *line)
{
    scanner->gtest->pasted = !scanner->from_runner;
    bool taken = gtest_feed(scanner->gtest, line);
    scanner->testing |= taken;
    scanner->build.ran_cases |= taken;
    ARRAY_EACH (char, name, scanner->gtest->passed)
        passes_add(scanner->passes, name, strlen(name));
    g_ptr_array_set_size(scanner->gtest->passed, 0);
    collect_gtest_failures(scanner);
    return taken;
}

static void collect_catch2_failures(Scanner *scanner)
{
    while (scanner->catch2->failures->len)
        scanner_add(scanner, g_ptr_array_steal_index(scanner->catch2->failures, 0));
}

static bool catch2_line(Scanner *scanner, const Line *line)
{
    if (!sycl_cts_feed(scanner, line) && !catch2_feed(scanner->catch2, line))
        return false;
    scanner->testing = true;
    collect_catch2_failures(scanner);
    return true;
}

static bool sycl_ls_line(Scanner *scanner, const Line *line)
{
    bool continues = scanner->sycl_ls->after_device_line || scanner->sycl_ls->verbose;
    if (!continues && !scanner->step.lists_devices &&
        !scanner_trusts(scanner, scanner->sycl_ls->devices->len))
        return false;
    return sycl_ls_feed(scanner->sycl_ls, line->text);
}

/* Whatever has a block open comes first, because what is inside a block is only text.
 *
 * A job's log may have millions of lines. While all_are_waiting(), a recogniser therefore sees only
 * those that start with one of its first bytes, or end with one of its last bytes. */
static const struct {
    bool (*feed)(Scanner *scanner, const Line *line);
    const char *first_bytes;
    const char *last_bytes;
} recognisers[] = {
    {actions_feed_header, "", ""},  {lit_feed_block, "", ""},
    {run_notes_feed, "NRT[", ""},   {outage_feed, "#lT", ""},
    {actions_feed, "#`CDEFPU", ""}, {ctest_feed, "0123456789ST", ""},
    {build_feed, "[-Fgmn", ""},     {gtest_line, "[", "e"},
    {catch2_line, "#-Rbel", ":."},  {lit_feed, "#$*-:CEFPSTUXl", ""},
    {lit_names_feed, "T", ":"},     {opencl_cts_feed, "CR", ".D"},
    {sycl_ls_line, "[P", ""},       {checkout_feed, "[CHSW", ""},
    {script_feed, "-a", ""},        {paste_feed, "+", ""},
};

/* Tells whether every recogniser is waiting for something to begin, and none is in the middle of
 * something that any line may continue. */
static bool all_are_waiting(const Scanner *scanner)
{
    const Catch2Reader *catch2 = scanner->catch2;
    bool in_header = scanner->step.part != HEADER_NONE || scanner->outage.phase != PHASE_STEPS;
    bool in_output = scanner->lit.in_block || scanner->ctest.failed || scanner->build.failed ||
                     scanner->gtest->running->len || scanner->gtest->output->text->len ||
                     catch2->running || catch2->test || catch2->heading != CATCH2_OUTSIDE ||
                     catch2->assertion->text->len || scanner->opencl_cts.test;
    bool in_list = scanner->names.listed_code || scanner->names.lists_passes ||
                   scanner->sycl_ls->after_device_line || scanner->sycl_ls->verbose;
    bool awaits_line =
        scanner->build.expects_command || scanner->checkout.expects_commit || scanner->pasted->len;
    return !in_header && !in_output && !in_list && !awaits_line;
}

/* A set has one bit for each row of the table. */
typedef guint32 RecogniserSet;
#define ALL_RECOGNISERS ((1U << G_N_ELEMENTS(recognisers)) - 1)

static RecogniserSet by_first_byte[256];
static RecogniserSet by_last_byte[256];

void recognisers_prepare(void)
{
    for (size_t row = 0; row < G_N_ELEMENTS(recognisers); row++) {
        for (const char *byte = recognisers[row].first_bytes; *byte; byte++)
            by_first_byte[(guchar)*byte] |= 1U << row;
        for (const char *byte = recognisers[row].last_bytes; *byte; byte++)
            by_last_byte[(guchar)*byte] |= 1U << row;
    }
}

static RecogniserSet interested_in(const Scanner *scanner, const Line *line)
{
    if (!line->length || !scanner->from_runner || !all_are_waiting(scanner))
        return ALL_RECOGNISERS;
    return by_first_byte[(guchar)line->text[0]] |
           by_last_byte[(guchar)line->text[line->length - 1]];
}

void scanner_feed(const Line *line, void *data)
{
    Scanner *scanner = data;
    Log *log = scanner->log;
    scanner->lines_with_text += line->length > 0;
    if (!log->date && line->stamp && pattern_match("^\\d{4}-\\d\\d-\\d\\d", line->stamp, NULL))
        log->date = g_strndup(line->stamp, strlen("YYYY-MM-DD"));
    if (!log->os)
        guess_platform_feed(scanner, line);

    /* Each turn takes the lowest bit out of the set. */
    for (RecogniserSet left = interested_in(scanner, line); left; left &= left - 1)
        if (recognisers[__builtin_ctz(left)].feed(scanner, line))
            return;
    unclaimed_feed(scanner, line);
}

void scanner_end_output(Scanner *scanner)
{
    lit_end_block(scanner);
    ctest_end_output(scanner);
    build_end_output(scanner);
    gtest_finish(scanner->gtest, NULL);
    collect_gtest_failures(scanner);
    catch2_finish(scanner->catch2);
    collect_catch2_failures(scanner);
    opencl_cts_end_output(scanner);
}
