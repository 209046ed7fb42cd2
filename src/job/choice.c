#include "job/choice.h"

#include "base/text.h"
#include "base/ui.h"

#define FAILURES_SHOWN 3

bool choice_by_name(char *const *names, const char *wanted, guint *index, GError **error)
{
    g_auto(GStrv) fitting = NULL;
    for (guint i = 0; i < strv_count(names); i++) {
        if (!text_has_nocase(names[i], wanted))
            continue;
        *index = i;
        if (text_equal(names[i], wanted))
            return true;
        strv_add(&fitting, names[i]);
    }
    if (strv_count(fitting) == 1)
        return true;

    const char *how_many = "more than one";
    if (!fitting) {
        how_many = "no";
        strv_extend(&fitting, names);
    }
    g_autofree char *list = strv_join("\n  ", fitting);
    return fail(error, ERROR_CHOICE, "%s job is named like '%s'; give --job one of:\n  %s",
                how_many, wanted, list);
}

static char *describe_jobs(const GPtrArray *logs)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < logs->len; i++) {
        const Log *log = logs->pdata[i];
        g_string_append_printf(text, "\n  %u. %s", i + 1, text_or(log->name, "(unnamed)"));
        for (guint f = 0; f < MIN(log->failures->len, FAILURES_SHOWN); f++) {
            const Failure *failure = log->failures->pdata[f];
            g_autofree char *summary = failure_summary(failure);
            g_string_append(text, "\n       ");
            if (failure->test)
                g_string_append_printf(text, "%s  ", failure->test);
            g_string_append(text, summary);
        }
        if (log->failures->len > FAILURES_SHOWN)
            g_string_append_printf(text, "\n       and %u more",
                                   log->failures->len - FAILURES_SHOWN);
        if (log->unexplained)
            g_string_append_printf(text, "\n       %s", log->unexplained);
    }
    return g_string_free(text, FALSE);
}

bool choice_ask(const GPtrArray *logs, guint *index, GError **error)
{
    *index = 0;
    if (logs->len == 1)
        return true;
    g_autofree char *list = describe_jobs(logs);
    g_autofree char *question =
        g_strdup_printf("%u jobs failed:%s\nWhich one? [1-%u] ", logs->len, list, logs->len);
    g_autofree char *answer = ui_ask(question);
    guint64 number = 0;
    if (!answer)
        return fail(error, ERROR_CHOICE, "%u jobs failed; choose one with --job NAME:%s", logs->len,
                    list);
    if (!g_ascii_string_to_unsigned(answer, 10, 1, logs->len, &number, NULL))
        return fail(error, ERROR_CHOICE, "'%s' is not the number of a job", answer);
    *index = (guint)number - 1;
    return true;
}
