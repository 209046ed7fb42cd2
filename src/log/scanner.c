/* Hands each line to the recognisers, and collects what they find. */
#include "log/scanner.h"

#include "base/limits.h"
#include "log/symptoms.h"

#define LOOSE_CONTEXT_LINES 24
#define MOST_OS_TRIES 4000

Scanner *scanner_new(void)
{
    Scanner *scanner = g_new0(Scanner, 1);
    scanner->log = log_new();
    scanner->compiler_is_next = true;
    scanner->step.script = g_string_new(NULL);
    scanner->pasted = g_string_new(NULL);
    scanner->sycl_ls = sycl_ls_new();
    scanner->lit.block = excerpt_new();
    scanner->lit.lone_names = excerpt_new();
    scanner->ctest.output = excerpt_new();
    scanner->ctest.verbose = g_hash_table_new_full(NULL, NULL, NULL, excerpt_free);
    scanner->build.output = excerpt_new();
    scanner->gtest = gtest_reader_new();
    scanner->catch2 = catch2_reader_new();
    scanner->loose = excerpt_new();
    scanner->seen_blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    scanner->seen_failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scanner->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return scanner;
}

static void scanner_free(Scanner *scanner)
{
    char *texts[] = {
        scanner->step.title,         scanner->step.shell, scanner->checkout.source.repository,
        scanner->checkout.directory, scanner->workspace,  scanner->configured_source,
        scanner->targeted,           scanner->lit.code,   scanner->lit.test,
        scanner->build.check_program};
    GStrv lists[] = {
        scanner->step.with,        scanner->step.environment, scanner->checkout.source.parents,
        scanner->pasted_variables, scanner->suite_params,     scanner->architectures};
    Excerpt *excerpts[] = {scanner->lit.block, scanner->lit.lone_names, scanner->ctest.output,
                           scanner->build.output, scanner->loose};
    GHashTable *tables[] = {scanner->ctest.verbose, scanner->seen_blocks, scanner->seen_failures,
                            scanner->by_name};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(excerpts); i++)
        excerpt_free(excerpts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_string_free(scanner->step.script, TRUE);
    g_string_free(scanner->pasted, TRUE);
    sycl_ls_free(scanner->sycl_ls);
    gtest_reader_free(scanner->gtest);
    catch2_reader_free(scanner->catch2);
    failure_free(scanner->outage);
    g_free(scanner);
}

bool scanner_trusts(const Scanner *scanner, bool already_known)
{
    return !scanner->testing || (!scanner->from_runner && !already_known);
}

void scanner_note_line(Scanner *scanner, const char *fact, gint64 line)
{
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, line);
    map_set(&scanner->log->lines, fact, number);
}

bool scanner_seen_before(Scanner *scanner, const char *test, const Excerpt *output)
{
    guint64 hash = excerpt_hash(output) + g_str_hash(text_or(test, ""));
    if (g_hash_table_contains(scanner->seen_blocks, &hash) || scanner->log->too_many_failures) {
        scanner->step_explained = true;
        return true;
    }
    if (g_hash_table_size(scanner->seen_blocks) < 4 * LIMIT_FAILURES)
        g_hash_table_add(scanner->seen_blocks, g_memdup2(&hash, sizeof hash));
    return false;
}

static bool is_bare(const Failure *failure)
{
    return !failure->signature && !failure->command && failure->kind != KIND_CRASH &&
           (!failure->status || failure->kind == KIND_TIMEOUT) && !failure->timeout;
}

static char *identity_of(const Failure *failure)
{
    g_autofree char *identity = g_strjoin(
        "\n", text_or(failure->test, ""), text_or(failure->signature, text_or(failure->status, "")),
        text_or(failure->device.backend, ""), text_or(failure->program, ""), NULL);
    return text_digest(identity);
}

void scanner_add(Scanner *scanner, Failure *failure)
{
    g_autoptr(Failure) owned = failure;
    Log *log = scanner->log;
    const char *name = text_or(failure->test, "");
    scanner->step_explained = true;
    failure->step = log->steps->len;
    log->too_many_failures |= log->failures->len >= LIMIT_FAILURES;

    /* A summary names each failure again, and may be pasted before the details. */
    Failure *namesake = failure->test ? g_hash_table_lookup(scanner->by_name, name) : NULL;
    if (log->too_many_failures || (namesake && is_bare(failure)))
        return;
    if (!g_hash_table_add(scanner->seen_failures, identity_of(failure)))
        return;
    if (namesake && is_bare(namesake)) {
        schema_assign(&failure_schema, namesake, failure);
        return;
    }
    g_hash_table_insert(scanner->by_name, g_strdup(name), failure);
    g_ptr_array_add(log->failures, g_steal_pointer(&owned));
}

static gboolean has_value(G_GNUC_UNUSED gpointer key, gpointer value, gpointer wanted)
{
    return value == wanted;
}

void scanner_retract(Scanner *scanner, const char *test, gint64 since_line)
{
    GPtrArray *failures = scanner->log->failures;
    if (!g_hash_table_remove(scanner->by_name, test))
        return;
    g_hash_table_remove_all(scanner->seen_blocks);
    for (guint i = failures->len; i-- > 0;) {
        Failure *failure = failures->pdata[i];
        if (!text_equal(failure->test, test))
            continue;
        if (failure->line < since_line) {
            g_hash_table_insert(scanner->by_name, g_strdup(test), failure);
            continue;
        }
        g_autofree char *identity = identity_of(failure);
        g_hash_table_remove(scanner->seen_failures, identity);
        g_hash_table_foreach_remove(scanner->by_name, has_value, failure);
        g_ptr_array_remove_index(failures, i);
    }
}

static void collect_gtest_failures(Scanner *scanner)
{
    while (scanner->gtest->failures->len) {
        Failure *failure = g_ptr_array_steal_index(scanner->gtest->failures, 0);
        if (!is_bare(failure))
            text_set(&failure->program, scanner->build.check_program);
        scanner_add(scanner, failure);
    }
}

static void collect_catch2_failures(Scanner *scanner)
{
    while (scanner->catch2->failures->len)
        scanner_add(scanner, g_ptr_array_steal_index(scanner->catch2->failures, 0));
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
}

/* For a step that failed with no test or target named. */
static bool add_loose_failure(Scanner *scanner)
{
    g_autoptr(Failure) failure = failure_new();
    if (!diagnose(scanner->loose, 0, EVIDENCE_LOOSE, failure))
        return false;
    if (failure_breaks_build(failure) &&
        strstr(scanner->loose->text->str, "is not able to compile a simple"))
        failure->kind = KIND_CONFIGURE; /* CMake's own trial of the compiler */
    if (failure_breaks_build(failure)) {
        failure->runner = failure->kind == KIND_CONFIGURE ? RUNNER_CONFIGURE : RUNNER_BUILD;
    } else if (scanner->build.check_program && scanner->build.ran_cases &&
               failure->kind != KIND_INFRASTRUCTURE) {
        /* A googletest binary that failed outside its cases, as at exit, is run whole. */
        failure->runner = RUNNER_GTEST;
        failure->test = g_strdup(scanner->build.check_program);
        failure->program = g_strdup(failure->test);
        failure->test_case = g_strdup("*");
    }
    scanner_add(scanner, g_steal_pointer(&failure));
    return true;
}

void scanner_end_step(Scanner *scanner, const char *error_line)
{
    scanner_end_output(scanner);
    if (error_line && !scanner->step_explained && !scanner->outage && !add_loose_failure(scanner)) {
        g_autofree char *said =
            g_strdup_printf("%s; the step's last line was: %s", error_line, scanner->last_line);
        text_take(&scanner->log->unexplained, text_shorten(said, LIMIT_MESSAGE_CHARS));
    }
    excerpt_clear(scanner->loose);
    scanner->loose_context = 0;
    scanner->build.claimed = 0;
    scanner->build.ran_cases = false;
    scanner->step_explained = false;
    test_commands_forget_guesses(scanner->log);
    g_clear_pointer(&scanner->build.check_program, g_free);
}

static void keep_if_notable(Scanner *scanner, const Line *line)
{
    /* make names a failed target long after its errors, which the include chain ties to it. */
    bool include_chain =
        text_after(line->text, "In file included from ") || text_after(line->text, "from ");
    if (symptoms_hinted(line->text, line->length))
        scanner->loose_context = LOOSE_CONTEXT_LINES;
    else if (scanner->loose_context > 0)
        scanner->loose_context--;
    if ((scanner->loose_context > 0 || (include_chain && !scanner->build.saw_progress)) &&
        scanner->loose->text->len < LIMIT_BLOCK_BYTES)
        excerpt_add(scanner->loose, line->text, line->number);
    if (line->length) {
        size_t kept = MIN(line->length, sizeof scanner->last_line - 1);
        *(char *)mempcpy(scanner->last_line, line->text, kept) = '\0';
    }
}

static void guess_os(Scanner *scanner, const char *text)
{
    const char *os =
        pattern_match("\\b[A-Za-z]:(?:\\\\|/(?!/))[\\w ]+[\\\\/]", text, NULL) ? "windows"
        : pattern_match("(?:^|[\\s'\"=])/(?:Users|Applications)/", text, NULL) ? "macos"
        : pattern_match(
              "(?:^|[\\s'\"=\\]])/(?:__w|home|usr|opt|srv|tmp|var|mnt|root|build\\w*|work\\w*)/",
              text, NULL)
            ? "linux"
            : NULL;
    text_set(&scanner->log->os, os);
}

static bool sycl_ls_line(Scanner *scanner, const Line *line)
{
    bool continues = scanner->sycl_ls->after_device_line || scanner->sycl_ls->verbose;
    return (continues || scanner->step.lists_devices ||
            scanner_trusts(scanner, scanner->sycl_ls->devices->len)) &&
           sycl_ls_feed(scanner->sycl_ls, line->text);
}

static bool gtest_line(Scanner *scanner, const Line *line)
{
    bool taken = gtest_feed(scanner->gtest, line);
    scanner->testing |= taken;
    scanner->build.ran_cases |= taken;
    collect_gtest_failures(scanner);
    return taken;
}

static bool catch2_line(Scanner *scanner, const Line *line)
{
    if (!sycl_cts_feed(scanner, line) && !catch2_feed(scanner->catch2, line))
        return false;
    scanner->testing = true;
    collect_catch2_failures(scanner);
    return true;
}

void scanner_feed(const Line *line, void *data)
{
    Scanner *scanner = data;
    Log *log = scanner->log;
    if (!log->date && line->stamp && pattern_match("^\\d{4}-\\d\\d-\\d\\d", line->stamp, NULL))
        log->date = g_strndup(line->stamp, strlen("YYYY-MM-DD"));
    if (!log->os && scanner->os_tries++ < MOST_OS_TRIES)
        guess_os(scanner, line->text);

    /* Whatever has a block open sees the line first: what is inside a block is only text. */
    if (actions_feed_header(scanner, line) || lit_feed_block(scanner, line))
        return;
    outage_feed(scanner, line);
    if (actions_feed(scanner, line) || ctest_feed(scanner, line) || build_feed(scanner, line) ||
        gtest_line(scanner, line) || catch2_line(scanner, line) || lit_feed(scanner, line) ||
        sycl_ls_line(scanner, line) || checkout_feed(scanner, line) || script_feed(scanner, line) ||
        paste_feed(scanner, line))
        return;
    keep_if_notable(scanner, line);
}

Log *scanner_finish(Scanner *scanner)
{
    Log *log = scanner->log;
    actions_end_header(scanner);
    paste_end(scanner, 0);
    scanner_end_output(scanner);
    if (!log->failures->len && !scanner->job_ended && !scanner->outage)
        add_loose_failure(scanner);
    lit_end_log(scanner);
    /* Jobs are often cancelled because of a failure, which then is the news. */
    if (scanner->outage && (!log->failures->len || !text_has(scanner->outage->signature, "cancel")))
        scanner_add(scanner, g_steal_pointer(&scanner->outage));
    if (log->failures->len)
        g_clear_pointer(&log->unexplained, g_free);
    devices_resolve(scanner);
    scanner_free(scanner);
    return log;
}

Log *log_parse(const char *text, size_t length)
{
    Scanner *scanner = scanner_new();
    lines_each(text, length, scanner_feed, scanner);
    return scanner_finish(scanner);
}
