#include "failure/kernel_log.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/filecheck_words.h"

#define MOST_LOG_LINES 200

/* Level Zero, Intel's OpenCL for GPUs, and its OpenCL for CPUs each word this fault their way. */
static const char unresolved_symbol[] =
    "(?m)(?|Unresolved Symbol <(\\w+)>|unresolved external symbol (\\w+)|^(\\w+) is undefined$|"
    "Symbols not found: \\[ (\\w+))";

static const char error_line[] = "(?i:\\berror) *: *(.+)";

/* These lines are there whatever the fault. */
static const char routine_line[] =
    "^$|(?i:\\b(?:warning|note|remark)\\b *:)|backend compiler failed build|^Build failed with error|"
    "^Command was: |^llvm-foreach: *$|^Build program log|^Build succeeded|^Compilation (?:from IR|started|done)|"
    "^Linking (?:started|done)|^Device build started|^Options used by|^Failed to build|^Kernel .* vectorized|"
    "^Done\\.$|^llvm-foreach: (?:Aborted|Segmentation fault)";

/* What follows the log in a test's output is no part of it. */
static const char after_log[] =
    "^(?:-\\d+ \\(|Stack dump|PLEASE submit|#\\d+ |terminate called|\\[  |CMake Error|ninja: |FAILED: )|"
    "\\bAborted\\b|error: command failed|" FILECHECK_COMPLAINT;

/* Returns the first error, or else the first line that is not routine. */
static const char *reason_in(char *const *lines)
{
    const char *unusual = NULL;
    STRV_EACH (line, lines) {
        if (pattern_match(routine_line, *line, NULL))
            continue;
        if (pattern_match(error_line, *line, NULL))
            return *line;
        if (!unusual)
            unusual = *line;
    }
    return unusual;
}

static char *read_log(char *const *lines, const char *report, Failure *failure)
{
    const char *reason = reason_in(lines);
    if (!reason)
        return NULL;
    g_autofree char *heading = text_first_line(report);
    g_autofree char *message = g_strjoin("\n", heading, reason, NULL);
    text_take(&failure->message, text_shorten(message, LIMIT_MESSAGE_CHARS));

    g_autofree char *log = strv_join("\n", lines);
    g_autofree char *symbol = pattern_capture(unresolved_symbol, log);
    if (symbol)
        return g_strconcat("unresolved symbol ", symbol, NULL);
    char *error = pattern_capture(error_line, reason);
    if (error)
        return error;
    return g_strdup(reason);
}

char *kernel_log_read_jit(G_GNUC_UNUSED const char *output, const char *line, Failure *failure)
{
    g_auto(GStrv) lines = NULL;
    const char *next = text_next_line(line);
    for (int count = 0; *next && count < MOST_LOG_LINES; count++) {
        g_autofree char *text = text_first_line(next);
        if (pattern_match(after_log, text, NULL))
            break;
        strv_add(&lines, text);
        next = text_next_line(next);
    }
    g_autofree char *reason = read_log(lines, line, failure);
    if (!reason)
        return NULL;
    return g_strconcat("The program was built ", reason, NULL);
}

char *kernel_log_read_aot(const char *output, const char *line, Failure *failure)
{
    g_autofree char *before = g_strndup(output, (gsize)(line - output));
    g_autofree char *log = text_last_lines(before, MOST_LOG_LINES);
    /* The host compiler's warnings quote source lines, and come first. */
    g_autofree char *own = pattern_replace("(?s)^.*\\d+ warnings? generated\\.", log, "");
    g_auto(GStrv) lines = g_strsplit(own, "\n", -1);
    char *reason = read_log(lines, line, failure);
    if (reason)
        return reason;

    /* The compiler died without a word, and its exit code makes no signature. */
    g_autofree char *death = text_last_lines(log, 1);
    g_autofree char *report = text_first_line(line);
    g_autofree char *message = g_strjoin("\n", death, report, NULL);
    text_take(&failure->message, text_shorten(g_strstrip(message), LIMIT_MESSAGE_CHARS));
    return g_strdup("");
}
