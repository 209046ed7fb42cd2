#include "fetch/input.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "fetch/unpack.h"

#include <archive_entry.h>

/* A larger buffer is mapped 16 bytes into a page, where AMD processors copy several times slower.
 */
#define CHUNK_BYTES (64 * KIB)
#define SNIFFED_BYTES 512

typedef struct {
    const char *label;
    GPtrArray *names, *scanners; /* one each per job */
    const char *entry_job;       /* the job that the zip entry being read is of */
    guint latest;
    gint64 bytes;
    bool has_text, too_many_jobs;
} Input;

static void route_line(const Line *line, void *data)
{
    Input *input = data;
    const char *job = line->job ? line->job : input->entry_job;
    input->has_text |= line->length > 0;
    bool same_job =
        input->names->len && (!job || strcmp(job, input->names->pdata[input->latest]) == 0);
    if (!same_job && !g_ptr_array_find_with_equal_func(input->names, text_or(job, ""), g_str_equal,
                                                       &input->latest)) {
        if ((input->too_many_jobs |= input->names->len >= LIMIT_JOBS))
            return;
        input->latest = input->names->len;
        g_ptr_array_add(input->names, g_strdup(text_or(job, "")));
        g_ptr_array_add(input->scanners, scanner_new());
    }
    scanner_feed(line, input->scanners->pdata[input->latest]);
}

static bool check_is_text(const Input *input, const char *bytes, size_t length, GError **error)
{
    g_autofree char *start = g_strndup(bytes, MIN(length, SNIFFED_BYTES));
    if (text_after(start, "\xFF\xFE") || text_after(start, "\xFE\xFF"))
        return fail(
            error, ERROR_INPUT,
            "%s is UTF-16, as PowerShell's > writes it; save it as UTF-8, or convert it with `iconv -f UTF-16`",
            input->label);
    if (strlen(start) < MIN(length, SNIFFED_BYTES))
        return fail(
            error, ERROR_INPUT,
            "%s is binary (byte %zu is NUL); give a text log, its .gz or .zst, or a run's log zip",
            input->label, strlen(start));
    if (pattern_match("(?i)^(?:\xEF\xBB\xBF)?\\s*<(?:!doctype html|html)", start, NULL))
        return fail(
            error, ERROR_WEB_PAGE,
            "%s is an HTML page, perhaps a login page, and not a log; save the raw log from a browser and give its file "
            "(for GitHub Enterprise, set GITHUB_SERVER_URL)",
            input->label);
    return true;
}

static bool fail_damaged(const Input *input, Archive *archive, GError **error)
{
    return fail(error, ERROR_INPUT, "%s is damaged or cut short (%s); get a fresh copy",
                input->label, text_or(archive_error_string(archive), "unexpected end"));
}

static bool read_entry(Input *input, Archive *archive, GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES + 1);
    Lines lines;
    lines_init(&lines, route_line, input);
    bool going = true;
    la_ssize_t count = 0;
    for (bool first = true; going && (count = archive_read_data(archive, chunk, CHUNK_BYTES)) > 0;
         first = false) {
        going = (!first || check_is_text(input, chunk, (size_t)count, error)) &&
                interrupt_check(error) &&
                ((input->bytes += count) <= LIMIT_LOG_BYTES ||
                 fail(error, ERROR_LIMIT, "%s is larger than the limit of %lld GiB", input->label,
                      LIMIT_LOG_BYTES / GIB));
        if (going)
            lines_feed(&lines, chunk, (size_t)count);
    }
    lines_finish(&lines);
    return going && (count == 0 || fail_damaged(input, archive, error));
}

/* "3_Job name.txt" is a whole job, and "Job name/7_Step.txt" one step of it. The steps go to a
 * job named with a slash, which is dropped when the whole one exists. */
static char *job_of_entry(const char *name)
{
    const char *slash = strrchr(name, '/');
    if (g_str_has_suffix(name, "/system.txt") || text_after(name, "__MACOSX/"))
        return NULL;
    return slash ? g_strndup(name, (gsize)(slash - name) + 1)
                 : pattern_replace("^-?\\d+_|\\.txt$", name, "");
}

static bool read_entries(Input *input, Archive *archive, GError **error)
{
    struct archive_entry *entry = NULL;
    int status = 0;
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        if (archive_file_count(archive) > LIMIT_ARCHIVE_ENTRIES)
            return fail(error, ERROR_LIMIT, "%s has more than the limit of %d entries",
                        input->label, LIMIT_ARCHIVE_ENTRIES);
        bool zipped = archive_format(archive) != ARCHIVE_FORMAT_RAW;
        g_autofree char *job =
            zipped ? job_of_entry(text_or(archive_entry_pathname(entry), "job")) : NULL;
        input->entry_job = job;
        bool read = (zipped && !job) || read_entry(input, archive, error);
        input->entry_job = NULL;
        if (!read)
            return false;
    }
    return status == ARCHIVE_EOF || fail_damaged(input, archive, error);
}

static GPtrArray *finish(Input *input)
{
    GPtrArray *logs = g_ptr_array_new_with_free_func(log_free);
    for (guint i = 0; i < input->names->len; i++) {
        g_autoptr(Log) log = scanner_finish(input->scanners->pdata[i]);
        const char *name = input->names->pdata[i];
        g_autofree char *whole = pattern_capture("^(.*)/$", name);
        if (*name)
            text_set_if_unknown(&log->name, text_or(whole, name));
        bool preface = !*name && input->names->len > 1 && !log->failures->len;
        if (!preface &&
            !(whole && g_ptr_array_find_with_equal_func(input->names, whole, g_str_equal, NULL)))
            g_ptr_array_add(logs, g_steal_pointer(&log));
    }
    return logs;
}

static bool check_contents(const Input *input, const GPtrArray *logs, GError **error)
{
    if (!input->has_text || !logs->len)
        return fail(error, ERROR_INPUT, "%s is empty; save the log again, or give the job's URL",
                    input->label);
    if (input->too_many_jobs)
        return fail(error, ERROR_LIMIT, "%s holds more than the limit of %d jobs", input->label,
                    LIMIT_JOBS);
    ARRAY_EACH (Log, log, logs)
        if (log->too_many_failures)
            return fail(error, ERROR_LIMIT,
                        "%s holds more than the limit of %d failures; give a part of it",
                        input->label, LIMIT_FAILURES);
    return true;
}

GPtrArray *input_read_logs(const char *path, const char *label, GError **error)
{
    g_autoptr(Archive) archive = unpack_new_reader();
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    if (archive_read_open_filename(archive, text_equal(path, "-") ? NULL : path, CHUNK_BYTES) !=
        ARCHIVE_OK) {
        int cause = archive_errno(archive);
        if (cause > 0)
            fail(error, ERROR_INPUT,
                 "cannot read %s: %s; give a log file, a URL, or - for standard input", label,
                 g_strerror(cause));
        else
            fail_damaged(&(Input){.label = label}, archive, error);
        return NULL;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) scanners = g_ptr_array_new();
    Input input = {.label = label, .names = names, .scanners = scanners};
    bool read = read_entries(&input, archive, error);
    g_autoptr(GPtrArray) logs = finish(&input);
    return read && check_contents(&input, logs, error) ? g_steal_pointer(&logs) : NULL;
}
