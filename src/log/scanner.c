/* Reads a log with the readers of a CI job's own lines around those of the tools. */
#include "log/scanner.h"

#include "base/limits.h"
#include "lines/unwrap.h"

#define MOST_SECONDS 1000000
#define MOST_OS_LINES 4000
#define LONGEST_PROSE_LINE 8192
#define PATH_START "(?:^|[\\s'\"=\\]])/"

typedef struct {
    const char *os;
    const char *pattern;
} OsSign;

/* A whole path settles the matter. */
static const OsSign os_paths[] = {
    {"windows", "\\b[A-Za-z]:(?:\\\\|/(?!/))[\\w ]+[\\\\/]"},
    {"macos", PATH_START "(?:Users|Applications|Library/Developer|opt/homebrew)/"},
    {"linux", PATH_START "(?:__w|home|srv|mnt|root|build\\w*|work\\w*)/"},
    {0},
};

/* macOS has these directories too, so they mean Linux only if no other path follows. */
#define UNIX_PATH PATH_START "(?:usr|opt|tmp|var|nix)/"

/* A cross-compiler's tests print these too, so they count only in a text without such a path. */
static const OsSign os_habits[] = {
    {"windows",
     "\\b(?:error|warning) (?:C|LNK|MSB|D)\\d{4}\\b|\\w\\\\[\\w.-]{2,}\\\\[\\w.-]+\\.[a-z]{1,3}\\b|"
     "\\w\\.(?:exe|dll|c(?:pp)?\\.obj)\\b|(?i:exit (?:code|status):? (?:0xc0000|32212))|"
     "SEH exception"},
    {0},
};

static const char *first_that_fits(const OsSign *signs, const char *text)
{
    for (const OsSign *sign = signs; sign->os; sign++)
        if (pattern_match(sign->pattern, text, NULL))
            return sign->os;
    return NULL;
}

static void guess_os(Scanner *scanner, const Line *line)
{
    if (scanner->os_tries++ >= MOST_OS_LINES)
        return;
    const char *settled = first_that_fits(os_paths, line->text);
    bool is_unix = text_equal(scanner->likely_os, "linux");
    if (settled && !(is_unix && text_equal(settled, "windows")))
        text_set(&scanner->log->os, settled);
    else if (pattern_match(UNIX_PATH, line->text, NULL))
        scanner->likely_os = "linux";
    else if (!scanner->likely_os)
        scanner->likely_os = first_that_fits(os_habits, line->text);
}

extern const Reader actions_reader, alarm_reader, bug_form_reader, checkout_reader,
    configure_reader, ctest_run_reader, device_reader, mention_reader, outage_reader, paste_reader;

Scanner *scanner_new(void)
{
    Scanner *scanner = g_new0(Scanner, 1);
    Reading *reading = scanner->reading = reading_new();
    Log *log = scanner->log = log_new();
    g_ptr_array_unref(log->failures);
    log->failures = g_ptr_array_ref(reading->failures);
    scanner->compiler_is_next = true;
    scanner->step.script = g_string_new(NULL);

    scanner->outage = reading_add_reader(reading, &outage_reader, scanner);
    scanner->alarm = reading_add_reader(reading, &alarm_reader, scanner);
    reading_add_reader(reading, &bug_form_reader, scanner);
    reading_add_reader(reading, &actions_reader, scanner);
    reading_add_reader(reading, &ctest_run_reader, scanner);
    reading_add_tools(reading);
    scanner->devices = reading_add_reader(reading, &device_reader, scanner);
    reading_add_reader(reading, &checkout_reader, scanner);
    reading_add_reader(reading, &configure_reader, scanner);
    reading_add_reader(reading, &mention_reader, scanner);
    scanner->paste = reading_add_reader(reading, &paste_reader, scanner);
    return scanner;
}

static void scanner_free(Scanner *scanner)
{
    reading_free(scanner->reading);
    g_free(scanner->step.title);
    g_free(scanner->step.shell);
    g_string_free(scanner->step.script, TRUE);
    g_strfreev(scanner->step.with);
    g_strfreev(scanner->step.environment);
    g_free(scanner->stated_device);
    g_free(scanner->workspace);
    g_free(scanner->configured_source);
    g_strfreev(scanner->foreign);
    g_strfreev(scanner->configurations);
    g_strfreev(scanner->suite_params);
    g_free(scanner);
}

bool scanner_trusts(const Scanner *scanner, bool already_known)
{
    return !scanner->reading->testing || (scanner->reading->pasted && !already_known);
}

bool scanner_may_be_prose(const Scanner *scanner, const Line *line)
{
    return scanner->reading->pasted && !line->stamp && line->number <= MOST_PROSE_LINES &&
           line->length && line->length <= LONGEST_PROSE_LINE;
}

void scanner_note_line(Scanner *scanner, const char *fact, gint64 line)
{
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, line);
    map_set(&scanner->log->lines, fact, number);
}

/* Nearly all of a long log is progress, passes and compilers' remarks. None of those starts as a
 * command, a prompt or a service's last words do, which are what any line of a paste may be. */
static bool is_routine(const Line *line)
{
    const char *text = line->text;
    switch (*text) {
    case '[':
        return !g_ascii_isalpha(text[1]);
    case '-':
        return text_after(text, "-- ") && !text_after(text, "-- Configuring");
    case '/':
        return strchrnul(text, ' ')[-1] == ':';
    default:
        return text_after(text, "PASS: ") || text_after(text, "UNSUPPORTED: ") ||
               text_after(text, "Start ") || *text == '|' ||
               (g_ascii_isdigit(*text) && strchr("/ :", text[strspn(text, "0123456789")]));
    }
}

void scanner_feed(const Line *line, void *data)
{
    Scanner *scanner = data;
    Log *log = scanner->log;
    if (!log->date && line->stamp && pattern_match("^\\d{4}-\\d\\d-\\d\\d", line->stamp, NULL))
        log->date = g_strndup(line->stamp, strlen("YYYY-MM-DD"));
    if (!log->os)
        guess_os(scanner, line);
    Reading *reading = scanner->reading;
    reading->is_routine = reading->pasted && line->number > MOST_PROSE_LINES && is_routine(line);
    reading_feed(line, reading);
}

void scanner_follow_steps(Scanner *scanner)
{
    Reading *reading = scanner->reading;
    const GPtrArray *steps = scanner->log->steps;
    if (reading->step && reading->step <= steps->len) {
        TestStep *step = steps->pdata[reading->step - 1];
        step->seconds = MIN(step->seconds + reading->seconds, MOST_SECONDS);
        text_set_if_unknown(&step->failed_target, reading->failed_target);
        STRV_EACH (entry, reading->seed_variables) {
            g_autofree char *name = entry_name(*entry);
            if (!map_get(step->environment, name))
                strv_add(&step->environment, *entry);
        }
    }
    reading->step = steps->len;
    reading->seconds = 0;
    text_set(&reading->failed_target, NULL);
    strv_replace(&reading->seed_variables, NULL);
}

/* `timeout` ends with 124 when it has stopped its command, and with it the case that was running.
 */
static void read_time_limit(const Log *log, const char *error_line)
{
    const TestStep *step = log_last_step(log);
    if (!step || !step->time_limit || !log->failures->len || !text_has(error_line, "code 124"))
        return;
    Failure *last = log->failures->pdata[log->failures->len - 1];
    if (last->what.step == log->steps->len && last->fault.kind == KIND_CRASH &&
        !basis_is_firm(last->fault.basis))
        failure_set_timeout(last, step->time_limit);
}

void scanner_leave_unexplained(Scanner *scanner, const char *error_line, char *const *last_lines)
{
    g_autofree char *said = g_strdup(error_line);
    if (last_lines)
        text_take(&said, g_strdup_printf("%s; the step's last line was: %s", error_line,
                                         last_lines[strv_count(last_lines) - 1]));
    text_take(&scanner->log->unexplained, text_shorten(said, LIMIT_MESSAGE_CHARS));
    strv_replace(&scanner->log->last_lines, g_strdupv((char **)last_lines));
    strv_take(&scanner->log->last_lines, text_shorten(error_line, LIMIT_MESSAGE_CHARS));
}

static void note_unexplained(Scanner *scanner, const char *error_line)
{
    g_auto(GStrv) lines = reading_last_lines(scanner->reading);
    scanner_leave_unexplained(scanner, error_line, lines);
    const JobStep *step = actions_latest_step(scanner);
    if (step && step->run && scanner->log->step_failures->len < MOST_JOB_STEPS)
        g_ptr_array_add(scanner->log->step_failures, job_step_failure(step, error_line, lines));
}

void scanner_end_step(Scanner *scanner, const char *error_line)
{
    Reading *reading = scanner->reading;
    reading_end(reading, END_OF_OUTPUT);
    if (error_line && !reading->step_explained && !outage_explains_job(scanner->outage) &&
        !reading_blame_unclaimed(reading))
        note_unexplained(scanner, error_line);
    read_time_limit(scanner->log, error_line);
    reading_end(reading, END_OF_STEP);
    test_commands_forget_guesses(scanner->log);
    scanner_follow_steps(scanner);
}

Log *scanner_finish(Scanner *scanner)
{
    Log *log = scanner->log;
    Reading *reading = scanner->reading;
    actions_end_header(scanner);
    paste_end(scanner->paste, 0);
    reading_finish(reading, !scanner->job_ended && !outage_explains_job(scanner->outage));
    scanner_follow_steps(scanner);
    log->passed = g_steal_pointer(&reading->passed);
    g_ptr_array_unref(log->orders);
    log->orders = g_ptr_array_ref(reading->passes->orders);
    log->too_many_failures = reading->too_many_failures;
    alarm_resolve(scanner->alarm);
    if (log->failures->len) {
        text_set(&log->unexplained, NULL);
        strv_replace(&log->last_lines, NULL);
    }
    text_set_if_unknown(&log->os, text_or(scanner->stated_os, scanner->likely_os));
    if (scanner->lost_steps)
        g_ptr_array_set_size(log->job_steps.list, 0);
    log->job_steps.workspace = pattern_capture("(" WORKSPACE_PATH ")", scanner->workspace);
    devices_resolve(scanner->devices);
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
