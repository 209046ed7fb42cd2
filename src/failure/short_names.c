#include "failure/short_names.h"

#include "base/pattern.h"
#include "base/text.h"

#define LONGEST_WHOLE_NAME 56
#define MOST_CASES 5

/* How much of a name it takes to tell it from the others. */
typedef enum { DETAIL_CASE, DETAIL_DEVICE_NUMBER, DETAIL_ALL } Detail;

/* After the case come PLATFORM__DEVICE_ID0ID_UUID____ and __PARAMETER, or in earlier years
 * PLATFORM___DEVICE_ and __PARAMETER. The groups are the device's number and the parameter. */
static const char end_of_device[] =
    "(?|.*?_(ID\\d+)(?:ID_(?:\\w{1,16}____)?)?(?:__(\\w*))?|.*___.*___()(\\w*[^_]))$";

static char *without_device(const char *name, Detail detail)
{
    g_autofree char *filter = case_without_device(name);
    size_t start = text_common_start(name, filter);
    if (!name[start])
        return g_strdup(name);
    GString *brief = g_string_new_len(name, (gssize)start - 1);
    Match match;
    if (!pattern_match(end_of_device, name + start, &match))
        return g_string_free(brief, FALSE);
    for (int group = detail == DETAIL_CASE ? 2 : 1; group <= 2; group++) {
        g_autofree char *part = match_group(&match, group);
        if (part && part[strspn(part, "_")])
            g_string_append_printf(brief, "/%s", part + strspn(part, "_"));
    }
    return g_string_free(brief, FALSE);
}

/* Points past the suite and the binary of a case that lit ran, and is NULL for any other name. */
static const char *case_under_lit(const char *name)
{
    TestId id = test_id(name);
    g_autofree char *test_case = id.under_lit ? test_id_case(id) : NULL;
    return test_case ? id.in_program : NULL;
}

static char *in_detail(const char *name, size_t shared, Detail detail)
{
    if (detail == DETAIL_ALL)
        return g_strdup(name + shared);
    return without_device(text_or(case_under_lit(name), name + shared), detail);
}

/* Returns the length of the suite, the directories and the binary that all have. */
static size_t shared_length(const GPtrArray *all)
{
    const char *first = all->pdata[0];
    size_t length = strlen(first);
    ARRAY_EACH (const char, name, all) {
        if (!test_id(name).under_lit)
            return 0;
        length = MIN(length, text_common_start(first, name));
        if (case_under_lit(name))
            length = MIN(length, (size_t)(case_under_lit(name) - name));
    }
    size_t suite = (size_t)(test_id(first).path - first);
    while (length > suite && first[length - 1] != '/')
        length--;
    return length < suite || (all->len == 1 && !case_under_lit(first)) ? 0 : length;
}

/* Gives each name that has no short one yet its form in this detail, unless two have that form. */
static void settle(Names *names, const GPtrArray *all, size_t shared, Detail detail)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (char, name, all) {
        if (g_hash_table_contains(names->short_names, name))
            continue;
        char *form = in_detail(name, shared, detail);
        void *other = NULL;
        bool is_taken =
            g_hash_table_lookup_extended(owners, form, NULL, &other) && !text_equal(other, name);
        g_hash_table_insert(owners, form, is_taken ? NULL : name);
    }
    GHashTableIter iterator;
    void *form = NULL;
    void *owner = NULL;
    g_hash_table_iter_init(&iterator, owners);
    while (g_hash_table_iter_next(&iterator, &form, &owner))
        if (owner)
            g_hash_table_insert(names->short_names, owner, g_strdup(form));
}

Names *names_new(const GPtrArray *all)
{
    Names *names = g_new0(Names, 1);
    names->short_names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    names->are_cases = true;
    ARRAY_EACH (const char, name, all) {
        names->are_long |= strlen(name) > LONGEST_WHOLE_NAME;
        names->are_cases = names->are_cases && (case_under_lit(name) || case_names_device(name));
    }

    if (!names->are_long)
        return names;
    size_t shared = shared_length(all);
    if (shared) {
        g_autofree char *start = g_strndup(all->pdata[0], shared);
        names->shared = pattern_replace("(?: :: |/)$", start, "");
    }
    for (Detail detail = DETAIL_CASE; detail <= DETAIL_ALL; detail++)
        settle(names, all, shared, detail);
    return names;
}

void names_free(Names *names)
{
    g_free(names->shared);
    g_hash_table_unref(names->short_names);
    g_free(names);
}

const char *names_short(const Names *names, const char *name)
{
    return text_or(g_hash_table_lookup(names->short_names, name), name);
}

/* The length of a name but for its last part: its file, its parameter or else its case. */
static size_t stem_length(const char *name)
{
    const char *end = text_or(strrchr(name, '/'), strchr(name, '.'));
    return end ? (size_t)(end + 1 - name) : 0;
}

static bool share_stem(const char *a, const char *b)
{
    size_t length = stem_length(a);
    return length && length == stem_length(b) && text_common_start(a, b) >= length;
}

/* Takes sorted names that share their stem, and perhaps some words after it. */
static char *folded(char *const *names, guint count)
{
    if (count == 1)
        return g_strdup(names[0]);
    size_t length = text_common_start(names[0], names[count - 1]);
    while (length > stem_length(names[0]) && names[0][length - 1] != '_')
        length--;
    g_auto(GStrv) endings = NULL;
    for (guint i = 0; i < count; i++)
        strv_add(&endings, names[i] + length);
    g_autofree char *listed = strv_join(", ", endings);
    return g_strdup_printf("%.*s{%s}", (int)length, names[0], listed);
}

char *names_list(const Names *names, const GPtrArray *some, guint most)
{
    g_auto(GStrv) shown = NULL;
    guint taken = 0;
    for (; taken < some->len && strv_count(shown) < most; taken++)
        strv_add_once(&shown, names_short(names, some->pdata[taken]));
    if (names->are_long && shown)
        qsort(shown, strv_count(shown), sizeof *shown, text_compare_items);

    g_auto(GStrv) parts = NULL;
    for (char **next = shown; next && *next;) {
        guint count = 1;
        while (names->are_long && next[count] && share_stem(*next, next[count]))
            count++;
        strv_take(&parts, folded(next, count));
        next += count;
    }
    g_autofree char *listed = strv_join(", ", parts);
    if (taken == some->len)
        return g_steal_pointer(&listed);
    return g_strdup_printf("%s and %u more", listed, some->len - taken);
}

char *name_shorten(const char *name)
{
    if (strlen(name) <= LONGEST_WHOLE_NAME)
        return g_strdup(name);
    return in_detail(name, 0, DETAIL_CASE);
}

char *names_of_cases(const Failure *failure, const char *test)
{
    char *const *cases = failure->fault.cases;
    if (!cases || !*cases || (!cases[1] && text_has(test, cases[0])))
        return NULL;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    STRV_EACH (name, cases)
        g_ptr_array_add(all, *name);
    g_autoptr(Names) names = names_new(all);
    return names_list(names, all, MOST_CASES);
}
