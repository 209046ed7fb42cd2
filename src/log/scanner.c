/* This file owns the state of reading one log, and collects the failures that the recognisers find.
 */
#include "log/scanner.h"

#include "base/limits.h"
#include "lines/unwrap.h"

Scanner *scanner_new(void)
{
    recognisers_prepare();
    Scanner *scanner = g_new0(Scanner, 1);
    scanner->log = log_new();
    scanner->compiler_is_next = true;
    scanner->step.script = g_string_new(NULL);
    scanner->pasted = g_string_new(NULL);
    scanner->sycl_ls = sycl_ls_new();
    scanner->lit.block = excerpt_new();
    scanner->names.marked = excerpt_new();
    scanner->names.bare = excerpt_new();
    scanner->names.mentioned = excerpt_new();
    scanner->opencl_cts.device = device_new();
    scanner->opencl_cts.output = excerpt_new();
    scanner->ctest.output = excerpt_new();
    scanner->ctest.verbose = g_hash_table_new_full(NULL, NULL, NULL, excerpt_free);
    scanner->build.output = excerpt_new();
    scanner->gtest = gtest_reader_new();
    scanner->passes = passes_new();
    scanner->order = order_reader_new();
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
    Excerpt *excerpts[] = {scanner->lit.block,         scanner->names.marked,
                           scanner->names.bare,        scanner->names.mentioned,
                           scanner->opencl_cts.output, scanner->ctest.output,
                           scanner->build.output,      scanner->loose};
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
    passes_free(scanner->passes);
    order_reader_free(scanner->order);
    catch2_reader_free(scanner->catch2);
    device_free(scanner->opencl_cts.device);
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

bool scanner_is_bare(const Failure *failure)
{
    return !failure->fault.signature && !failure->fault.command &&
           failure->fault.kind != KIND_CRASH &&
           (!failure->fault.status || failure->fault.kind == KIND_TIMEOUT) &&
           !failure->what.timeout;
}

static char *identity_of(const Failure *failure)
{
    g_autofree char *identity =
        g_strjoin("\n", text_or(failure->what.name, ""),
                  text_or(failure->fault.signature, text_or(failure->fault.status, "")),
                  text_or(backend_names[failure->what.device.backend], ""),
                  text_or(failure->what.program, ""), NULL);
    return text_digest(identity);
}

void scanner_add(Scanner *scanner, Failure *failure)
{
    g_autoptr(Failure) owned = failure;
    Log *log = scanner->log;
    const char *name = text_or(failure->what.name, "");
    scanner->step_explained = true;
    failure->what.step = log->steps->len;
    run_notes_complete(scanner, &failure->what);
    log->too_many_failures |= log->failures->len >= LIMIT_FAILURES;

    /* A summary names each failure again, and may be pasted before the details. */
    Failure *namesake = NULL;
    if (failure->what.name)
        namesake = g_hash_table_lookup(scanner->by_name, name);
    if (log->too_many_failures || (namesake && scanner_is_bare(failure)))
        return;
    if (!g_hash_table_add(scanner->seen_failures, identity_of(failure)))
        return;
    if (namesake && scanner_is_bare(namesake)) {
        schema_assign(&failure_schema, namesake, failure);
        return;
    }
    order_note_failure(scanner->order, &failure->what, scanner->passes->names->len);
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
        if (!text_equal(failure->what.name, test))
            continue;
        if (failure->fault.line < since_line) {
            g_hash_table_insert(scanner->by_name, g_strdup(test), failure);
            continue;
        }
        g_autofree char *identity = identity_of(failure);
        g_hash_table_remove(scanner->seen_failures, identity);
        g_hash_table_foreach_remove(scanner->by_name, has_value, failure);
        g_ptr_array_remove_index(failures, i);
    }
}

static void explain_failed_step(Scanner *scanner, const char *error_line)
{
    if (scanner->step_explained || outage_explains_job(scanner))
        return;
    if (unclaimed_add_failure(scanner))
        return;
    g_autofree char *said =
        g_strdup_printf("%s; the step's last line was: %s", error_line, scanner->last_line);
    text_take(&scanner->log->unexplained, text_shorten(said, LIMIT_MESSAGE_CHARS));
}

void scanner_end_step(Scanner *scanner, const char *error_line)
{
    scanner_end_output(scanner);
    if (error_line)
        explain_failed_step(scanner, error_line);
    run_notes_end_step(scanner, error_line);
    passes_end_step(scanner->passes, scanner->log->failures);
    order_end_step(scanner->order, scanner->passes->names, scanner->log->orders);
    excerpt_clear(scanner->loose);
    scanner->unclaimed_context = 0;
    scanner->seed = 0;
    scanner->build.claimed = 0;
    scanner->build.ran_cases = false;
    scanner->build.configure_failed = false;
    scanner->step_explained = false;
    test_commands_forget_guesses(scanner->log);
    g_clear_pointer(&scanner->build.check_program, g_free);
}

Log *scanner_finish(Scanner *scanner)
{
    Log *log = scanner->log;
    actions_end_header(scanner);
    paste_end(scanner, 0);
    scanner_end_output(scanner);
    if (!log->failures->len && !scanner->job_ended && !outage_explains_job(scanner))
        unclaimed_add_failure(scanner);
    lit_names_end(scanner);
    passes_end_step(scanner->passes, log->failures);
    order_end_step(scanner->order, scanner->passes->names, log->orders);
    log->passed = passes_all(scanner->passes);
    outage_end_log(scanner);
    if (log->failures->len)
        g_clear_pointer(&log->unexplained, g_free);
    guess_platform_end(scanner);
    devices_resolve(scanner);
    scanner_free(scanner);
    return log;
}

Log *log_parse(const char *text, size_t length)
{
    g_autoptr(GString) copy = g_string_new_len(text, (gssize)length);
    Scanner *scanner = scanner_new();
    Unwrapper *unwrapper = unwrapper_new(scanner_feed, scanner);
    unwrapper_feed(unwrapper, copy->str, copy->len);
    GStrv links = unwrapper_finish(unwrapper);
    Log *log = scanner_finish(scanner);
    log->links = links;
    return log;
}
