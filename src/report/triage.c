/* This file shows a triage in the terminal, and writes it as a comment for GitHub. */
#include "base/limits.h"
#include "base/output.h"
#include "base/text.h"
#include "report/cause.h"
#include "report/groups.h"
#include "report/markdown.h"
#include "report/markdown_text.h"

#include "report/paragraph.h"
#include "report/scrubber.h"

#define FAILURES_IN_FULL 20
#define MOST_ROWS 100
#define MOST_ISSUES 5
#define MOST_SUSPECTS 10

static const struct {
    const char *label;
    Style style;
} statuses[STATUS_COUNT] = {
    [STATUS_UNKNOWN] = {"UNKNOWN", STYLE_YELLOW},
    [STATUS_NEW] = {"NEW", STYLE_RED},
    [STATUS_BROKEN] = {"BROKEN", STYLE_MAGENTA},
    [STATUS_FLAKY] = {"FLAKY", STYLE_GREEN},
    [STATUS_INFRASTRUCTURE] = {"INFRASTRUCTURE", STYLE_GREEN},
};

static const char *name_of(const TriagedFailure *triaged)
{
    return text_or(triaged->test, text_or(triaged->job, "the job"));
}

static Names *names_in(const Triage *triage)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    ARRAY_EACH (TriagedFailure, triaged, triage->failures)
        if (triaged->test)
            g_ptr_array_add(all, triaged->test);
    return names_new(all);
}

/* Returns NULL unless there are several tests, whose names leave out where they are. */
static char *total_of(const Triage *triage, const Names *names)
{
    if (!names->shared || triage->failures->len < 2)
        return NULL;
    return g_strdup_printf("%u failures; the tests are in %s.", triage->failures->len,
                           names->shared);
}

static bool shows_failure(const TriagedFailure *triaged)
{
    return triaged->test || triaged->failure.fault.kind != KIND_UNKNOWN;
}

static const char *state_of(const KnownIssue *issue)
{
    if (issue->same_failure)
        return issue->open ? "open, same failure" : "closed, same failure";
    return issue->open ? "open" : "closed";
}

/* Those that may be the change's come first, because a long list is cut. */
static GPtrArray *in_order_shown(const Triage *triage)
{
    GPtrArray *ordered = g_ptr_array_new();
    ARRAY_EACH (TriagedFailure, triaged, triage->failures)
        if (triaged->suspect)
            g_ptr_array_add(ordered, triaged);
    ARRAY_EACH (TriagedFailure, triaged, triage->failures)
        if (!triaged->suspect)
            g_ptr_array_add(ordered, triaged);
    return ordered;
}

static void add_closing_line(GString *out, const Triage *triage,
                             void (*add_name)(GString *out, const char *name))
{
    g_autoptr(Names) names = names_in(triage);
    g_auto(GStrv) suspects = NULL;
    ARRAY_EACH (TriagedFailure, triaged, triage->failures)
        if (triaged->suspect)
            strv_add_once(&suspects, names_short(names, name_of(triaged)));
    guint count = strv_count(suspects);
    if (!count) {
        g_string_append(out, "No failure points to this change.\n");
        return;
    }
    g_string_append(out, "May be this change's: ");
    for (guint i = 0; i < MIN(count, MOST_SUSPECTS); i++) {
        if (i > 0)
            g_string_append(out, ", ");
        add_name(out, suspects[i]);
    }
    if (count > MOST_SUSPECTS)
        g_string_append_printf(out, ", and %u more", count - MOST_SUSPECTS);
    g_string_append_c(out, '\n');
}

static GStrv remarks_of(const Triage *triage)
{
    GStrv remarks = NULL;
    if (triage->cut_short)
        strv_addf(&remarks, "The history was cut short, so this is from what was read: %s.",
                  triage->cut_short);
    STRV_EACH (note, triage->notes)
        strv_addf(&remarks, "%s.", *note);
    return remarks;
}

static void add_plainly(GString *out, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\n", ' ');
    g_string_append(out, line);
}

static void print_fact(const char *name, const char *value)
{
    if (!value)
        return;
    g_autofree char *line = g_strdelimit(g_strdup(value), "\n", ' ');
    g_autofree char *lead = g_strdup_printf("  %-9s  ", name);
    paragraph_print(lead, STYLE_PLAIN, line);
}

/* Failures are told together only if all their details are the same. */
static Traits traits_of(const void *member)
{
    const TriagedFailure *triaged = member;
    GString *key = g_string_new(triage_status_names[triaged->status]);
    g_string_append_printf(key, " %d", triaged->suspect);
    const char *const facts[] = {triaged->job, triaged->reason, triaged->last_good,
                                 triaged->first_bad, triaged->bisect};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        g_string_append_printf(key, "\n%s", text_or(facts[i], ""));
    STRV_EACH (note, triaged->notes)
        g_string_append_printf(key, "\n%s", *note);
    ARRAY_EACH (KnownIssue, issue, triaged->issues)
        g_string_append_printf(key, "\n%s %s", text_or(issue->url, ""), state_of(issue));
    return (Traits){name_of(triaged), &triaged->failure.what, &triaged->failure,
                    g_string_free(key, FALSE)};
}

static int suspects_first(const void *a, const void *b)
{
    const TriagedFailure *first = (*(Group *const *)a)->members->pdata[0];
    const TriagedFailure *second = (*(Group *const *)b)->members->pdata[0];
    return second->suspect - first->suspect;
}

static void print_details(const Groups *groups, const Group *group)
{
    const TriagedFailure *triaged = group->members->pdata[0];
    g_autofree char *summary = shows_failure(triaged) ? group_cause(groups, group) : NULL;
    if (triaged->test)
        print_fact("job", triaged->job);
    print_fact("failure", summary);
    print_fact("why", triaged->reason);
    print_fact("last good", triaged->last_good);
    print_fact("first bad", triaged->first_bad);
    /* A command stays on one line, to be pasted. */
    if (triaged->bisect)
        output(stdout, "  bisect     %s\n", triaged->bisect);
    STRV_EACH (note, triaged->notes)
        print_fact("note", *note);
    for (guint i = 0; i < MIN(triaged->issues->len, MOST_ISSUES); i++) {
        const KnownIssue *issue = triaged->issues->pdata[i];
        g_autofree char *line =
            g_strdup_printf("%s (%s) %s", issue->url, state_of(issue), issue->title);
        print_fact("issue", line);
    }
    output(stdout, "\n");
}

void report_triage(const Triage *triage)
{
    g_autoptr(Names) names = names_in(triage);
    g_autofree char *total = total_of(triage, names);
    if (total)
        paragraph_print("", STYLE_BOLD, total);
    g_autoptr(Groups) groups = groups_new(triage->failures, traits_of);
    g_ptr_array_sort(groups->list, suspects_first);
    for (guint i = 0; i < groups->list->len; i++) {
        const Group *group = groups->list->pdata[i];
        ARRAY_EACH (TriagedFailure, triaged, group->members)
            paragraph_headline(statuses[triaged->status].style, statuses[triaged->status].label,
                               names_short(names, name_of(triaged)));
        if (i < FAILURES_IN_FULL)
            print_details(groups, group);
    }
    g_auto(GStrv) remarks = remarks_of(triage);
    STRV_EACH (remark, remarks)
        output(stdout, "%s\n", *remark);
    if (!triage->of_change)
        return;
    g_autoptr(GString) closing = g_string_new(NULL);
    add_closing_line(closing, triage, add_plainly);
    output_styled(stdout, STYLE_BOLD, closing->str);
}

static void add_issue(GString *out, const KnownIssue *issue)
{
    g_autofree char *label = g_strdup_printf("#%" G_GINT64_FORMAT, issue->number);
    g_string_append(out, "- Issue ");
    markdown_link(out, label, text_or(issue->url, ""));
    g_string_append_printf(out, " (%s): ", state_of(issue));
    markdown_code(out, text_or(issue->title, ""));
    g_string_append_c(out, '\n');
}

void markdown_add_triage(GString *out, const TriagedFailure *triaged)
{
    g_string_append_printf(out, "- **%s**: ", triage_status_names[triaged->status]);
    markdown_words(out, text_or(triaged->reason, ""));
    g_string_append(out, ".\n");
    markdown_item(out, "Last good", triaged->last_good);
    markdown_item(out, "First bad", triaged->first_bad);
    STRV_EACH (note, triaged->notes) {
        g_string_append(out, "- ");
        markdown_words(out, *note);
        g_string_append(out, ".\n");
    }
    for (guint i = 0; i < MIN(triaged->issues->len, MOST_ISSUES); i++)
        add_issue(out, triaged->issues->pdata[i]);
    g_string_append_c(out, '\n');
}

static void add_row(GString *out, const Names *names, const TriagedFailure *triaged)
{
    g_string_append_printf(out, "| **%s** |", triage_status_names[triaged->status]);
    markdown_cell(out, names_short(names, text_or(triaged->test, "-")));
    markdown_cell(out, text_or(triaged->job, "-"));
    if (triaged->runs)
        g_string_append_printf(out, " %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT, triaged->seen,
                               triaged->runs);
    g_string_append(out, " | ");
    if (triaged->url)
        markdown_link(out, "log", triaged->url);
    g_string_append(out, " |\n");
}

static void add_details(GString *out, const TriagedFailure *triaged)
{
    g_autofree char *summary =
        shows_failure(triaged) ? cause_with_place(&triaged->failure, triaged->test) : NULL;
    g_string_append(out, "#### ");
    markdown_code(out, name_of(triaged));
    g_string_append(out, "\n\n");
    markdown_item(out, "Failure", summary);
    markdown_add_triage(out, triaged);
    if (triaged->bisect)
        markdown_block(out, "sh", triaged->bisect);
}

char *report_triage_markdown(const Triage *found)
{
    g_autoptr(Scrubber) scrubber = scrubber_new();
    g_autoptr(Triage) triage = scrubber_copy(scrubber, &triage_schema, found);
    g_autoptr(GPtrArray) ordered = in_order_shown(triage);
    g_autoptr(Names) names = names_in(triage);
    g_autofree char *total = total_of(triage, names);
    GString *out = g_string_new(NULL);
    if (total)
        markdown_sentence(out, total);
    g_string_append(out, "| status | test | job | seen before | |\n|---|---|---|---|---|\n");
    for (guint i = 0; i < MIN(ordered->len, MOST_ROWS); i++)
        add_row(out, names, ordered->pdata[i]);
    g_string_append_c(out, '\n');
    if (ordered->len > MOST_ROWS)
        g_string_append_printf(out, "There are %u more failures.\n\n", ordered->len - MOST_ROWS);
    for (guint i = 0; i < MIN(ordered->len, FAILURES_IN_FULL); i++)
        add_details(out, ordered->pdata[i]);
    g_auto(GStrv) remarks = remarks_of(triage);
    STRV_EACH (remark, remarks)
        markdown_sentence(out, *remark);
    if (triage->of_change)
        add_closing_line(out, triage, markdown_code);
    markdown_shorten(out, LIMIT_POST_BYTES);
    return g_string_free(out, FALSE);
}
