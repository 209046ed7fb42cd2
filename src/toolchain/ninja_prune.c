#include "toolchain/ninja_prune.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "toolchain/ninja.h"

Observation *ninja_build_pruned(const Context *context, const BuildTree *tree, const Graph *cut,
                                char *const *targets, GError **error)
{
    g_autofree char *path = path_join(tree->directory, PRUNED_FILE);
    if (!file_write(path, graph_text(cut), error))
        return NULL;
    g_auto(GStrv) arguments = g_strdupv(WORDS("-f", PRUNED_FILE));
    strv_extend(&arguments, targets);
    return ninja_build(context, tree, arguments, NULL, error);
}

/* Each line of ninja's log starts with when a step began and ended, in milliseconds. */
double ninja_estimate_seconds(const Task *task, const BuildTree *tree, gint64 steps)
{
    g_autofree char *path = path_join(tree->directory, ".ninja_log");
    g_autofree char *log = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    gint64 milliseconds = 0;
    gint64 count = 0;
    Match match;
    for (const char *at = log; pattern_match("\\n(\\d+)\\t(\\d+)\\t", at, &match);
         at = match_rest(&match)) {
        milliseconds += match_number(&match, 2) - match_number(&match, 1);
        count++;
    }
    double seconds_per_step = (double)milliseconds / 1000 / (double)MAX(count, 1);
    return seconds_per_step * (double)steps / (double)ninja_jobs(task);
}

bool build_require_pass(const Observation *seen, GError **error)
{
    if (seen->outcome == OUTCOME_PASSED)
        return true;
    if (!seen->failure)
        return fail(error, ERROR_UNANSWERED, "%s", seen->doubt);
    g_autofree char *quote = failure_quote(seen->failure);
    return fail(error, ERROR_UNANSWERED, "the build broke here first: %s", quote);
}
