#include "runner/gtest_earlier.h"

#include "base/limits.h"
#include "base/text.h"
#include "output/inner_cases.h"

#define LIST_FILE "earlier-cases.txt"

/* googletest deals its cases out to the shards in turn, so those of one shard are evenly spaced. */
static GStrv earlier_in_shard(char *const *cases, const char *filter, gint64 shards)
{
    guint place = 0;
    while (cases[place] && !g_pattern_match_simple(filter, cases[place]))
        place++;
    if (!cases[place])
        return NULL;
    GStrv earlier = NULL;
    guint spacing = (guint)CLAMP(shards, 1, G_MAXINT);
    for (guint back = MIN(place / spacing, LIMIT_NEIGHBOURS); back > 0; back--)
        strv_add(&earlier, cases[place - back * spacing]);
    return earlier;
}

bool gtest_earlier_write(const Bench *bench, const Test *test, const char *binary,
                         const char *filter, GError **error)
{
    const Overrides *overrides = bench->context->task->overrides;
    if (overrides->mode.purpose != PURPOSE_SEARCH || overrides->conditions.after ||
        overrides->conditions.beside)
        return true;
    Executor *exec = bench->context->exec;
    g_autofree char *listing = bench_query(bench, WORDS(binary, "--gtest_list_tests"), NULL);
    g_auto(GStrv) cases = cases_listed_in(text_or(listing, ""));
    g_auto(GStrv) earlier = earlier_in_shard(cases, filter, test->shards);
    if (!earlier)
        return true;
    g_autofree char *text = strv_join("\n", earlier);
    g_autofree char *path = exec_result_path(exec, LIST_FILE);
    return exec_write_own_file(exec, path, text, error);
}

GStrv gtest_earlier_read(const char *directory)
{
    g_autofree char *path = path_join(directory, LIST_FILE);
    g_autofree char *text = file_read(path, LIMIT_BLOCK_BYTES, NULL, NULL);
    if (!text)
        return NULL;
    return g_strsplit(text, "\n", -1);
}
