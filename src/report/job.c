/* Shows `inspect` in a terminal: what failed and why, and then how CI was set up. */
#include "base/shell.h"
#include "base/text.h"
#include "report/groups.h"
#include "report/paragraph.h"
#include "report/report.h"
#include "report/table.h"

#define GROUPS_IN_FULL 3
#define MOST_GROUPS 30

static Traits traits_of_failure(const void *member)
{
    const Failure *failure = member;
    return (Traits){text_or(failure->what.name, "the job"), &failure->what, failure};
}

static Traits traits_of_device(const void *member)
{
    const Failure *failure = member;
    return (Traits){text_or(failure->what.name, "the job"), &failure->what,
                    .key = device_describe(&failure->what.device)};
}

/* The job's own device is told once, with its set-up. */
static void print_members(const Job *job, const Groups *causes, const Group *cause)
{
    g_autoptr(Groups) by_device = groups_new(cause->members, traits_of_device);
    ARRAY_EACH (Group, group, by_device->list) {
        const Failure *first = group->members->pdata[0];
        g_autofree char *device = device_describe(&first->what.device);
        g_autofree char *text = group_names(causes, group);
        if (device && (!job->device.backend || device_differs(&first->what.device, &job->device)))
            text_take(&text, g_strconcat(text, " on ", device, NULL));
        text_take(&text,
                  g_strdup_printf("%s  (log line %" G_GINT64_FORMAT ")", text, first->fault.line));
        paragraph_print("  ", STYLE_PLAIN, text);
        g_autofree char *cases = names_of_cases(first, first->what.name);
        if (group->members->len == 1)
            paragraph_fact("case", cases);
    }
}

static void print_message(const char *message)
{
    paragraph_quote("    ", message);
}

static void print_group(const Job *job, const Groups *groups, guint index)
{
    const Group *group = groups->list->pdata[index];
    const Failure *first = group->members->pdata[0];
    bool is_infrastructure = first->fault.kind == KIND_INFRASTRUCTURE;
    g_autofree char *cause = group_cause(groups, group);
    paragraph_print("", is_infrastructure ? STYLE_YELLOW : STYLE_RED, cause);
    print_members(job, groups, group);
    if (index < GROUPS_IN_FULL)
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
    g_autoptr(Groups) groups = groups_new(job->failures, traits_of_failure);
    guint count = groups->list->len;
    if (!count)
        print_no_cause(job);
    if (groups->members > 1) {
        g_autofree char *total = groups_total(groups);
        paragraph_print("", STYLE_BOLD, total);
        output(stdout, "\n");
    }
    for (guint i = 0; i < MIN(count, MOST_GROUPS); i++)
        print_group(job, groups, i);
    if (count > MOST_GROUPS)
        output(stdout, "There are %u more causes; --json lists them all.\n\n", count - MOST_GROUPS);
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
    STRV_EACH (missing, job->missing) {
        g_autofree char *sentence = g_strconcat(*missing, ".", NULL);
        paragraph_print("  Note: ", STYLE_PLAIN, sentence);
    }
}
