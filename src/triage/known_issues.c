#include "triage/known_issues.h"

#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"
#include "log/log.h"
#include "match/compare.h"

static const Field known_issue_fields[] = {
    {FIELD(KnownIssue, number, FIELD_COUNT)},      {FIELD(KnownIssue, url, FIELD_TEXT)},
    {FIELD(KnownIssue, title, FIELD_TEXT)},        {FIELD(KnownIssue, open, FIELD_BOOL)},
    {FIELD(KnownIssue, same_failure, FIELD_BOOL)}, {0},
};
SCHEMA_DEFINE(KnownIssue, known_issue, known_issue_fields, 0);

/* People leave out the suite, and the device in the name of a googletest case. */
static char *name_people_use(const Test *test)
{
    if (test_runner(test) == RUNNER_GTEST && test->test_case && *test->test_case != '*')
        return pattern_replace("(\\.[^/]+)/.*", test->test_case, "$1");
    return g_strdup(test_id(test->name).path);
}

static bool is_part_of_name(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* GitHub's search ignores punctuation, and so finds more than was asked for. */
static bool names_test(const char *text, const char *name)
{
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
        bool starts_here = at == text || !is_part_of_name(at[-1]);
        if (starts_here && !is_part_of_name(at[strlen(name)]))
            return true;
    }
    return false;
}

/* The text is read as any pasted log is. */
static bool shows_failure(const char *text, const Failure *failure)
{
    g_autoptr(Log) log = log_parse(text, strlen(text));
    ARRAY_EACH (Failure, shown, log->failures) {
        bool may_be_that_test =
            !shown->what.name || text_equal(shown->what.name, failure->what.name);
        if (may_be_that_test && failures_are_alike(failure, shown))
            return true;
    }
    /* A report that cirepro wrote gives the signature itself. */
    return failure->fault.signature && text_has(text, failure->fault.signature);
}

static int compare_issues(const void *a, const void *b)
{
    const KnownIssue *first = *(KnownIssue *const *)a;
    const KnownIssue *second = *(KnownIssue *const *)b;
    if (first->same_failure != second->same_failure)
        return second->same_failure - first->same_failure;
    if (first->open != second->open)
        return second->open - first->open;
    return (first->number < second->number) - (first->number > second->number);
}

GPtrArray *known_issues_find(const char *repository, const Failure *failure, GError **error)
{
    g_autofree char *name = name_people_use(&failure->what);
    g_autoptr(json_t) answers = github_search_issues(repository, name, error);
    if (!answers)
        return NULL;
    GPtrArray *issues = g_ptr_array_new_with_free_func(known_issue_free);
    size_t index = 0;
    const json_t *answer = NULL;
    json_array_foreach (answers, index, answer) {
        const char *title = text_or(json_text_at(answer, "title"), "");
        const char *body = text_or(json_text_at(answer, "body"), "");
        bool is_pull_request = json_is_object(json_object_get(answer, "pull_request"));
        if (is_pull_request || !(names_test(title, name) || names_test(body, name)))
            continue;
        KnownIssue *issue = known_issue_new();
        issue->number = json_number_at(answer, "number");
        issue->url = g_strdup_printf("%s/%s/issues/%" G_GINT64_FORMAT, github_server(), repository,
                                     issue->number);
        issue->title = g_strdup(title);
        issue->open = !text_equal(json_text_at(answer, "state"), "closed");
        issue->same_failure = shows_failure(body, failure);
        g_ptr_array_add(issues, issue);
    }
    g_ptr_array_sort(issues, compare_issues);
    return issues;
}
