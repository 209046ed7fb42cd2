/* Shows a result in a terminal: the verdict, each group of tests, and how the set-up differed. */
#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "report/cause.h"
#include "report/differences.h"
#include "report/failed_run.h"
#include "report/groups.h"
#include "report/paragraph.h"
#include "report/report.h"
#include "report/wording.h"

#define GROUPS_IN_FULL 3
#define MOST_GROUPS 30
#define CASES_PER_VERDICT 5
#define UNDER_FACT "          "

static void print_verdict(Verdict verdict, const char *text)
{
    paragraph_headline(wording_style(verdict), wording_verdict(verdict), text);
}

/* Prose may name a case, device and all. */
static void print_prose(const char *lead, const char *text)
{
    if (!text)
        return;
    g_autofree char *brief = case_without_device(text);
    paragraph_print(lead, STYLE_PLAIN, brief);
}

static void print_path(const char *lead, const char *path)
{
    const char *in_home = text_after(path, g_get_home_dir());
    bool is_in_home = in_home && *in_home == '/';
    output(stdout, "%s%s%s\n", lead, is_in_home ? "~" : "", is_in_home ? in_home : path);
}

static void print_fault(const char *side, const Failure *failure, const char *test, gint64 line)
{
    g_autofree char *cause = cause_with_place(failure, test);
    if (line)
        text_take(&cause, g_strdup_printf("%s  (log line %" G_GINT64_FORMAT ")", cause, line));
    paragraph_fact(side, cause);
    if (failure->fault.input)
        paragraph_print(UNDER_FACT "FileCheck was given: ", STYLE_PLAIN, failure->fault.input);
}

static void print_in_ci(const TestResult *test)
{
    print_fault("in CI", &test->expected, test->test, test->expected.fault.line);
}

static void print_reason(const TestResult *test)
{
    if (!test->doubted_passes || strv_count(test->doubts) < 2) {
        print_prose(test->verdict == VERDICT_INCONCLUSIVE ? "  reason  " : "  note    ",
                    test->reason);
        return;
    }
    paragraph_fact("reason", "it passed, but");
    STRV_EACH (doubt, test->doubts)
        print_prose(UNDER_FACT "- ", *doubt);
}

static void print_case_rows(const GPtrArray *rows)
{
    static const Verdict order[] = {VERDICT_REPRODUCED, VERDICT_DIFFERENT, VERDICT_INCONCLUSIVE,
                                    VERDICT_NOT_REPRODUCED};
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    ARRAY_EACH (CaseRow, row, rows)
        g_ptr_array_add(all, row->name);
    g_autoptr(Names) names = names_new(all);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        g_autoptr(GPtrArray) some = g_ptr_array_new();
        ARRAY_EACH (CaseRow, row, rows)
            if (row->verdict == order[i])
                g_ptr_array_add(some, row->name);
        g_autofree char *lead = g_strdup_printf("  case    %-17s  ", verdict_names[order[i]]);
        g_autofree char *listed = names_list(names, some, CASES_PER_VERDICT);
        if (some->len)
            paragraph_print(lead, STYLE_PLAIN, listed);
    }
}

static void print_cases(const TestResult *test)
{
    if (test->cases->len > 1) {
        print_case_rows(test->cases);
        return;
    }
    g_autofree char *cases =
        names_of_cases(wording_failed_here(test) ? &test->observed : &test->expected, test->test);
    paragraph_fact("case", cases);
}

static void print_failed_run(const Result *result, const TestResult *test, bool in_full)
{
    g_autofree char *command = failed_run_command(test);
    g_autofree char *lines = failed_run_lines(test);
    g_autofree char *log = failed_run_log(result, test);
    if (in_full) {
        paragraph_fact("ran", command);
        paragraph_quote("        ", lines);
    }
    if (log)
        print_path("  output  ", log);
}

static void print_rates(const Result *result)
{
    g_autofree char *rate = wording_rate(result);
    g_autofree char *baseline = wording_baseline(result);
    print_prose("  ", rate);
    print_prose("  ", baseline);
}

static void print_alone(const TestResult *test, const char *name)
{
    g_autofree char *outcome = wording_outcome(test);
    g_autofree char *headline = g_strjoin(" ", name, outcome, NULL);
    print_verdict(test->verdict, headline);
    print_in_ci(test);
    if (wording_failed_here(test))
        print_fault("here", &test->observed, test->test, 0);
}

static void print_together(const Groups *groups, const Group *group)
{
    const TestResult *test = group->members->pdata[0];
    g_autofree char *outcome = wording_outcome(test);
    g_autofree char *names = group_names(groups, group);
    if (!group->failures->len) {
        g_autofree char *headline =
            g_strdup_printf("%u %ss %s", group->members->len, groups->noun, outcome);
        print_verdict(test->verdict, headline);
        paragraph_print("  ", STYLE_PLAIN, names);
        return;
    }
    g_autofree char *cause = group_cause(groups, group);
    g_autofree char *sentence = g_strjoin(" ", names, outcome, NULL);
    print_verdict(test->verdict, cause);
    paragraph_print("  ", STYLE_PLAIN, sentence);
    if (test->match != LIKENESS_SIGNATURE)
        print_in_ci(test);
}

/* What comes under the names is told of the first of them. */
static void print_group(const Result *result, const Groups *groups, guint index)
{
    const Group *group = groups->list->pdata[index];
    const TestResult *test = group->members->pdata[0];
    if (groups->members == 1 || (group->members->len == 1 && !group->failures->len))
        print_alone(test, names_short(groups->names, wording_test_name(test)));
    else
        print_together(groups, group);
    if (group->members->len == 1)
        print_cases(test);
    print_reason(test);
    if (wording_failed_here(test))
        print_failed_run(result, test, index < GROUPS_IN_FULL);
    if (g_ptr_array_find(group->members, result_deciding_test(result), NULL))
        print_rates(result);
}

static void print_tests(const Result *result)
{
    g_autoptr(Groups) groups = groups_of_result(result);
    if (groups->members == 1) {
        print_group(result, groups, 0);
        return;
    }
    g_autofree char *total = wording_total(result, groups->noun);
    print_verdict(result->verdict, total);
    paragraph_fact("all in", groups->names->shared);
    for (guint i = 0; i < MIN(groups->list->len, MOST_GROUPS); i++) {
        output(stdout, "\n");
        print_group(result, groups, i);
    }
    if (groups->list->len > MOST_GROUPS)
        output(stdout, "\nThere are %u more groups; --json lists every test.\n",
               groups->list->len - MOST_GROUPS);
}

static void print_notes(const Result *result)
{
    STRV_EACH (note, result->notes) {
        g_autofree char *sentence = g_strconcat(*note, ".", NULL);
        if (!ui_has_said(*note) || !output_streams_meet())
            print_prose("  Note: ", sentence);
    }
}

void report_result(const Result *result)
{
    if (result->tests->len)
        print_tests(result);
    else
        print_verdict(result->verdict, text_or(result->reason, ""));
    differences_print_setup(result);
    if (!result->tests->len)
        return;
    g_autofree char *next = wording_next_step(result);
    output(stdout, "\n");
    print_notes(result);
    paragraph_print("  Next: ", STYLE_PLAIN, next);
    if (!result->directory)
        return;
    g_autofree char *saved = path_join(result->directory, "result.json");
    print_path("  Saved: ", saved);
}
