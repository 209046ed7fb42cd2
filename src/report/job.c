/* Shows `inspect` in a terminal: what failed and why, and then how CI was set up. */
#include "base/shell.h"
#include "base/text.h"
#include "report/report.h"
#include "report/table.h"

#define NAMES_PER_GROUP 8
#define MOST_GROUPS 30

static void print_member(const Failure *failure)
{
    g_autofree char *device = device_describe(&failure->what.device);
    output(stdout, "  %s", text_or(failure->what.name, "the job"));
    if (device)
        output(stdout, " on %s", device);
    output(stdout, "  (log line %" G_GINT64_FORMAT ")\n", failure->fault.line);
}

static void print_message(const char *message)
{
    if (!message || !*message)
        return;
    g_autofree char *lines = text_replace(message, "\n", "\n    | ");
    g_autofree char *quoted = g_strconcat("    | ", lines, "\n", NULL);
    output_styled(stdout, STYLE_DIM, quoted);
}

static void print_group(const GPtrArray *group)
{
    const Failure *first = group->pdata[0];
    bool is_infrastructure = first->fault.kind == KIND_INFRASTRUCTURE;
    g_autofree char *summary = failure_summary(first);
    output_styled(stdout, is_infrastructure ? STYLE_YELLOW : STYLE_RED, summary);
    if (group->len > 1)
        output(stdout, "  (%u tests)", group->len);
    output(stdout, "\n");
    for (guint i = 0; i < MIN(group->len, NAMES_PER_GROUP); i++)
        print_member(group->pdata[i]);
    if (group->len > NAMES_PER_GROUP)
        output(stdout, "  and %u more; --json lists them all\n", group->len - NAMES_PER_GROUP);
    print_message(first->fault.message);
    if (first->fault.build_error)
        output(stdout, "  The build job could not compile it:\n");
    print_message(first->fault.build_error);
    if (is_infrastructure)
        output(stdout, "  This is CI's own infrastructure: run the job again. "
                       "There is nothing to build.\n");
    output(stdout, "\n");
}

static void print_no_cause(const Job *job)
{
    g_autofree char *last_lines = strv_join("\n", job->last_lines);
    if (job->last_lines)
        output_styled(stdout, STYLE_RED, "A step failed. Its last lines were:\n");
    else if (job->log->unexplained)
        output_styled(stdout, STYLE_RED, "The job failed, and its log does not show why.\n");
    else if (job->log->links)
        output(stdout, "This text does not show the failure.\n");
    else
        output(stdout, "No failure is in this log.\n");
    print_message(last_lines);
    output(stdout, "\n");
}

static void print_failures(const Job *job)
{
    g_autoptr(GPtrArray) groups = failures_group(job->failures);
    if (!groups->len)
        print_no_cause(job);
    for (guint i = 0; i < MIN(groups->len, MOST_GROUPS); i++)
        print_group(groups->pdata[i]);
    if (groups->len > MOST_GROUPS)
        output(stdout, "There are %u more causes; --json lists them all.\n\n",
               groups->len - MOST_GROUPS);
}

/* The second word may be unknown too, but means nothing without the first. */
static char *join_known(const char *first, const char *second)
{
    if (!first)
        return NULL;
    return g_strjoin(" ", first, second, NULL);
}

static void print_setup(const Job *job)
{
    const Compiler *compiler = &job->compiler;
    const char *compiler_name = text_or(compiler->cxx, text_or(compiler->cc, compiler->id));
    g_autofree char *built_by = join_known(compiler_name, compiler->version);
    g_autofree char *tests = join_known(job->tests.commit, job->tests.repository);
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
        {"binaries", job->binaries},
        {"device", device},
        {"driver", job->device.driver},
        {"adapter", adapter_names[job->device.adapter]},
        {"variables", environment},
        {"lit", lit},
    };
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (facts[i][1] && *facts[i][1])
            table_row(table, STYLE_PLAIN, WORDS(facts[i][0], facts[i][1]));
    table_print(table, "  ");
}

void report_job(const Job *job)
{
    print_failures(job);
    print_setup(job);
    if (job->missing)
        output(stdout, "\n");
    STRV_EACH (missing, job->missing)
        output(stdout, "  Note: %s.\n", *missing);
}
