#include "report/groups.h"

#include "base/text.h"
#include "report/cause.h"
#include "report/wording.h"

#define NAMES_PER_GROUP 8

static void group_free(void *data)
{
    Group *group = data;
    g_ptr_array_unref(group->members);
    g_ptr_array_unref(group->names);
    g_ptr_array_unref(group->failures);
    g_free(group);
}

void groups_free(Groups *groups)
{
    g_ptr_array_unref(groups->list);
    names_free(groups->names);
    g_free(groups);
}

static Group *group_with_key(Groups *groups, GHashTable *known, const char *key)
{
    Group *group = g_hash_table_lookup(known, key);
    if (group)
        return group;
    group =
        g_memdup2(&(Group){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()}, sizeof(Group));
    g_ptr_array_add(groups->list, group);
    g_hash_table_insert(known, g_strdup(key), group);
    return group;
}

/* Two failures have one cause if they have one signature, or if a person would say the same of
 * both, as of a call that returns the same error for other arguments. */
static Group *group_for(Groups *groups, GHashTable *known, const Traits *traits)
{
    const char *key = text_or(traits->key, "");
    if (!traits->failure)
        return group_with_key(groups, known, key);
    const char *signature = traits->failure->fault.signature;
    g_autofree char *by_signature = g_strjoin("\n", key, signature, NULL);
    Group *group = signature ? g_hash_table_lookup(known, by_signature) : NULL;
    if (group)
        return group;
    g_autofree char *words = cause_words(traits->failure);
    g_autofree char *by_words = g_strjoin("\n", key, words, NULL);
    group = group_with_key(groups, known, by_words);
    if (signature)
        g_hash_table_insert(known, g_steal_pointer(&by_signature), group);
    return group;
}

static int larger_first(const void *a, const void *b)
{
    return (int)(*(Group *const *)b)->members->len - (int)(*(Group *const *)a)->members->len;
}

Groups *groups_new(const GPtrArray *members, Traits (*traits_of)(const void *member))
{
    Groups *groups = g_new0(Groups, 1);
    groups->list = g_ptr_array_new_with_free_func(group_free);
    groups->members = members->len;
    groups->all_failed_in_ci = true;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    ARRAY_EACH (void, member, members) {
        Traits traits = traits_of(member);
        Group *group = group_for(groups, known, &traits);
        g_free(traits.key);
        groups->all_failed_in_ci &= traits.in_ci->in_ci == IN_CI_FAILED;
        if (!traits.in_ci->name || test_phase(traits.in_ci) != PHASE_TEST)
            groups->noun = "failure";
        g_ptr_array_add(group->members, member);
        g_ptr_array_add(group->names, (char *)traits.name);
        g_ptr_array_add(names, (char *)traits.name);
        if (traits.failure)
            g_ptr_array_add(group->failures, (Failure *)traits.failure);
    }
    g_ptr_array_sort(groups->list, larger_first);
    groups->names = names_new(names);
    if (!groups->noun)
        groups->noun = groups->names->are_cases ? "case" : "test";
    return groups;
}

static Traits traits_of_test(const void *member)
{
    const TestResult *test = member;
    g_autofree char *outcome = wording_outcome(test);
    bool has_cause = test->verdict != VERDICT_INCONCLUSIVE && wording_failed_here(test);
    return (Traits){wording_test_name(test), &test->expected.what,
                    has_cause ? &test->observed : NULL,
                    g_strjoin("\n", outcome, test->reason, NULL)};
}

static int weightier_first(const void *a, const void *b)
{
    const TestResult *first = (*(Group *const *)a)->members->pdata[0];
    const TestResult *second = (*(Group *const *)b)->members->pdata[0];
    return verdict_outranks(second->verdict, first->verdict) -
           verdict_outranks(first->verdict, second->verdict);
}

Groups *groups_of_result(const Result *result)
{
    Groups *groups = groups_new(result->tests, traits_of_test);
    g_ptr_array_sort(groups->list, weightier_first);
    return groups;
}

static Traits traits_in_ci(const void *member)
{
    const TestView *view = member;
    return (Traits){wording_test_name(view->test), &view->test->expected.what,
                    &view->test->expected};
}

Groups *groups_by_cause_in_ci(const GPtrArray *views)
{
    return groups_new(views, traits_in_ci);
}

static Traits traits_of_finding(const void *member)
{
    const TestView *view = member;
    return (Traits){wording_test_name(view->test), &view->test->expected.what,
                    .key = g_strdup(view->comparison->finding)};
}

Groups *groups_by_finding(const GPtrArray *views)
{
    return groups_new(views, traits_of_finding);
}

static bool causes_are_known(const Groups *groups)
{
    ARRAY_EACH (Group, group, groups->list)
        if (!((const Failure *)group->failures->pdata[0])->fault.kind)
            return false;
    return true;
}

char *groups_total(const Groups *groups)
{
    GString *total = g_string_new(NULL);
    g_string_printf(total, "%u %ss", groups->members, groups->noun);
    if (groups->names->shared)
        g_string_append_printf(total, " of %s", groups->names->shared);
    if (!groups->all_failed_in_ci)
        return g_string_free(total, FALSE);
    g_string_append(total, text_equal(groups->noun, "failure") ? " in CI" : " failed in CI");
    guint causes = groups->list->len;
    if (causes_are_known(groups))
        g_string_append_printf(total, ", with %u cause%s", causes, text_plural(causes));
    return g_string_free(total, FALSE);
}

char *group_cause(const Groups *groups, const Group *group)
{
    const Failure *first = group->failures->pdata[0];
    g_autofree char *words = cause_words(first);
    bool same_place = true;
    bool same_words = true;
    ARRAY_EACH (const Failure, failure, group->failures) {
        same_place &= text_equal(failure->fault.place, first->fault.place);
        if (!same_words || text_equal(failure->fault.message, first->fault.message))
            continue;
        g_autofree char *its_words = cause_words(failure);
        same_words = text_equal(its_words, words);
    }
    if (same_place)
        text_take(&words, cause_with_place(first, group->names->pdata[0]));
    if (group->members->len == 1)
        return g_steal_pointer(&words);
    return g_strdup_printf("%s (%u %ss%s)", words, group->members->len, groups->noun,
                           same_words ? "" : " like this");
}

char *group_names(const Groups *groups, const Group *group)
{
    return names_list(groups->names, group->names, NAMES_PER_GROUP);
}

char *group_subject(const Groups *groups, const Group *group)
{
    if (groups->list->len == 1)
        return g_strdup_printf("All %u %ss", groups->members, groups->noun);
    return names_list(groups->names, group->names, group->names->len == 2 ? 2 : 1);
}
