#include "fetch/input.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "fetch/packed.h"
#include "lines/unwrap.h"

#include <archive_entry.h>
#include <errno.h>

#define CHUNK_BYTES (64 * KIB)
#define SNIFFED_BYTES 512

typedef struct {
    const char *label;
    Packed *packed;
    GPtrArray *names, *scanners; /* one of each for every job */
    guint latest;                /* the index of the job that had the line before */
    const char *entry_job;       /* of the zip entry that is being read */
    GStrv links;
    gint64 bytes;
    bool has_text, too_many_jobs;
} Input;

/* Makes the job the latest one. Returns false when it is one too many. */
static bool select_job(Input *input, const char *job)
{
    if (input->names->len && strcmp(job, input->names->pdata[input->latest]) == 0)
        return true;
    if (g_ptr_array_find_with_equal_func(input->names, job, g_str_equal, &input->latest))
        return true;
    if (input->names->len >= LIMIT_JOBS) {
        input->too_many_jobs = true;
        return false;
    }
    input->latest = input->names->len;
    g_ptr_array_add(input->names, g_strdup(job));
    g_ptr_array_add(input->scanners, scanner_new());
    return true;
}

/* A line that names no job belongs to the same one as the line before it. */
static void route_line(const Line *line, void *data)
{
    Input *input = data;
    input->has_text |= line->length > 0;
    if (line->job || input->entry_job || !input->names->len) {
        const char *job = text_or(line->job, text_or(input->entry_job, ""));
        if (!select_job(input, job))
            return;
    }
    scanner_feed(line, input->scanners->pdata[input->latest]);
}

/* A program may print one NUL in the middle of its text. */
static bool has_several_nuls(const char *bytes, size_t length)
{
    return memchr(bytes, '\0', length) != memrchr(bytes, '\0', length);
}

static bool check_is_text(const Input *input, const char *bytes, size_t length, GError **error)
{
    g_autofree char *start = g_strndup(bytes, MIN(length, SNIFFED_BYTES));
    if (text_after(start, "\xFF\xFE") || text_after(start, "\xFE\xFF"))
        return fail(
            error, ERROR_INPUT,
            "%s is UTF-16, as PowerShell's > writes it; save it as UTF-8, or convert it with `iconv -f UTF-16`",
            input->label);
    if (has_several_nuls(bytes, MIN(length, SNIFFED_BYTES)))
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

static bool fail_damaged(const Input *input, GError **error)
{
    return fail(error, ERROR_INPUT, "%s is damaged or cut short (%s); get a fresh copy",
                input->label, packed_damage(input->packed));
}

static bool read_chunks(Input *input, Unwrapper *unwrapper, GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES + 1);
    for (bool first = true;; first = false) {
        la_ssize_t count = archive_read_data(packed_archive(input->packed), chunk, CHUNK_BYTES);
        if (count == 0)
            return true;
        if (count < 0)
            return fail_damaged(input, error);
        if (first && !check_is_text(input, chunk, (size_t)count, error))
            return false;
        if (!interrupt_check(error))
            return false;
        input->bytes += count;
        if (input->bytes > LIMIT_LOG_BYTES)
            return fail(error, ERROR_LIMIT, "%s is larger than the limit of %lld GiB", input->label,
                        LIMIT_LOG_BYTES / GIB);
        unwrapper_feed(unwrapper, chunk, (size_t)count);
    }
}

/* The job is NULL when the text is the whole file. */
static bool read_text(Input *input, const char *job, GError **error)
{
    input->entry_job = job;
    Unwrapper *unwrapper = unwrapper_new(route_line, input);
    bool read = read_chunks(input, unwrapper, error);
    g_auto(GStrv) links = unwrapper_finish(unwrapper);
    if (!job)
        input->links = g_steal_pointer(&links);
    input->entry_job = NULL;
    return read;
}

/* "3_Job name.txt" is a whole job, and "Job name/7_Step.txt" one step of it. The steps go to a
 * job named with a slash, which is dropped when the whole one exists. */
static char *job_of_entry(const char *name)
{
    if (g_str_has_suffix(name, "/system.txt") || text_after(name, "__MACOSX/"))
        return NULL;
    const char *slash = strrchr(name, '/');
    if (slash)
        return g_strndup(name, (gsize)(slash - name) + 1);
    return pattern_replace("^-?\\d+_|\\.txt$", name, "");
}

static bool read_entry(Input *input, struct archive_entry *entry, GError **error)
{
    Archive *archive = packed_archive(input->packed);
    if (archive_format(archive) == ARCHIVE_FORMAT_RAW)
        return read_text(input, NULL, error);

    int number = archive_file_count(archive);
    if (number > LIMIT_ARCHIVE_ENTRIES)
        return fail(error, ERROR_LIMIT, "%s has more than the limit of %d entries", input->label,
                    LIMIT_ARCHIVE_ENTRIES);
    /* An entry whose name cannot be decoded is still a job of its own. */
    g_autofree char *numbered = g_strdup_printf("job %d", number);
    g_autofree char *job = job_of_entry(text_or(archive_entry_pathname(entry), numbered));
    if (!job)
        return true;
    return read_text(input, job, error);
}

static bool read_entries(Input *input, GError **error)
{
    struct archive_entry *entry = NULL;
    while (packed_next_entry(input->packed, &entry))
        if (!read_entry(input, entry, error))
            return false;
    if (!packed_is_intact(input->packed))
        return fail_damaged(input, error);
    return true;
}

static GPtrArray *finish_logs(Input *input)
{
    GPtrArray *logs = g_ptr_array_new_with_free_func(log_free);
    for (guint i = 0; i < input->names->len; i++) {
        g_autoptr(Log) log = scanner_finish(input->scanners->pdata[i]);
        const char *name = input->names->pdata[i];
        g_autofree char *whole_job = pattern_capture("^(.*)/$", name);
        bool is_preface = !*name && input->names->len > 1 && !log->failures->len;
        bool is_repeat = whole_job && g_ptr_array_find_with_equal_func(input->names, whole_job,
                                                                       g_str_equal, NULL);
        if (is_preface || is_repeat)
            continue;
        if (*name)
            text_set_if_unknown(&log->name, text_or(whole_job, name));
        strv_extend(&log->links, input->links);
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
    g_autoptr(Packed) packed = packed_open(path, PACKED_LOGS);
    if (!packed) {
        fail(error, ERROR_INPUT,
             "cannot read %s: %s; give a log file, a URL, or - for standard input", label,
             g_strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) scanners = g_ptr_array_new();
    Input input = {.label = label, .packed = packed, .names = names, .scanners = scanners};
    bool read = read_entries(&input, error);
    /* Finishing the scanners frees them, so it is done after a failure too. */
    g_autoptr(GPtrArray) logs = finish_logs(&input);
    g_strfreev(input.links);
    if (!read || !check_contents(&input, logs, error))
        return NULL;
    return g_steal_pointer(&logs);
}
