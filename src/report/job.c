/* `inspect` in a terminal: what failed and why, then how CI was set up. */
#include "base/shell.h"
#include "base/text.h"
#include "report/report.h"
#include "report/table.h"

#define NAMES_PER_GROUP 8
#define MOST_GROUPS 30

static void print_group(const GPtrArray *group)
{
    const Failure *first = group->pdata[0];
    g_autofree char *summary = failure_summary(first);
    output_styled(stdout, first->kind == KIND_INFRASTRUCTURE ? STYLE_YELLOW : STYLE_RED, summary);
    output(stdout, group->len > 1 ? "  (%u tests)\n" : "\n", group->len);
    for (guint i = 0; i < MIN(group->len, NAMES_PER_GROUP); i++) {
        const Failure *failure = group->pdata[i];
        g_autofree char *device = device_describe(&failure->device);
        output(stdout, "  %s%s%s  (log line %" G_GINT64_FORMAT ")\n",
               text_or(failure->test, "the job"), device ? " on " : "", text_or(device, ""),
               failure->line);
    }
    if (group->len > NAMES_PER_GROUP)
        output(stdout, "  and %u more; --json lists them all\n", group->len - NAMES_PER_GROUP);
    g_autofree char *message = text_replace(text_or(first->message, ""), "\n", "\n    | ");
    g_autofree char *quoted = g_strconcat("    | ", message, "\n", NULL);
    if (*message)
        output_styled(stdout, STYLE_DIM, quoted);
    if (first->kind == KIND_INFRASTRUCTURE)
        output(
            stdout,
            "  This is CI's own infrastructure: run the job again. There is nothing to build.\n");
    output(stdout, "\n");
}

static void add_fact(Table *table, const char *name, const char *value)
{
    if (value && *value)
        table_row(table, STYLE_PLAIN, WORDS(name, value));
}

void report_job(const Job *job)
{
    g_autoptr(GPtrArray) groups = failures_group(job->failures);
    if (!groups->len)
        output(stdout, "No failure is in this log.\n\n");
    for (guint i = 0; i < MIN(groups->len, MOST_GROUPS); i++)
        print_group(groups->pdata[i]);
    if (groups->len > MOST_GROUPS)
        output(stdout, "There are %u more causes; --json lists them all.\n\n",
               groups->len - MOST_GROUPS);

    const Compiler *compiler = &job->compiler;
    g_autofree char *built_by =
        compiler->cxx || compiler->cc || compiler->id
            ? g_strjoin(" ", text_or(compiler->cxx, text_or(compiler->cc, compiler->id)),
                        compiler->version, NULL)
            : NULL;
    g_autofree char *tests =
        job->tests.commit ? g_strjoin(" ", job->tests.commit, job->tests.repository, NULL) : NULL;
    g_autofree char *options = shell_join(job->configure.args);
    g_autofree char *device = device_describe(&job->device);
    g_autofree char *environment = shell_join(job->environment);
    g_autofree char *lit = shell_join(job->lit);
    const char *const facts[][2] = {
        {"job", job->name},
        {"repository", job->repository},
        {"commit", job->commit},
        {"tests", tests},
        {"os", job->os},
        {"configure", options},
        {"compiler", built_by},
        {"image", job->image},
        {"artifact", job->artifact},
        {"device", device},
        {"driver", job->device.driver},
        {"adapter", job->device.adapter},
        {"variables", environment},
        {"lit", lit},
    };
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        add_fact(table, facts[i][0], facts[i][1]);
    table_print(table, "  ");
    if (job->missing)
        output(stdout, "\n");
    STRV_EACH (missing, job->missing)
        output(stdout, "  Note: %s.\n", *missing);
}
