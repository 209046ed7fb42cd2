#include "study/good_end.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"
#include "job/writeup.h"
#include "study/saved_findings.h"
#include "triage/triage.h"

#define TRIAGE_RUNS 100
#define TRIAGE_SECONDS 60

/* A step this much longer than the last costs only two more in the search that follows. */
#define GROWTH 4
#define FARTHEST 8192
#define MOST_SKIPS 4

void good_end_clear(GoodEnd *search)
{
    g_free(search->likely_bad);
}

/* What `triage` has said of the failure, or says now. */
static TriagedFailure *history_in_ci(const Recipe *recipe)
{
    const Failure *failure = recipe->failures->pdata[0];
    TriagedFailure *known = saved_finding(recipe, failure, &triaged_failure_schema);
    g_autoptr(Link) link = link_to_job(recipe->origin);
    if (known || !link)
        return known;
    ui_note("reading CI's earlier runs, for a commit that passed");
    TriageRequest request = {.log = recipe->origin,
                             .tests = failure->what.name ? WORDS(failure->what.name) : NULL,
                             .history = TRIAGE_RUNS,
                             .budget = TRIAGE_SECONDS};
    g_autoptr(Triage) triage = triage_run(&request, NULL);
    github_set_deadline((HttpDeadline){0});
    if (!triage)
        return NULL;
    known = g_ptr_array_steal_index(triage->failures, 0);
    saved_findings_keep_triage(known);
    return known;
}

static GPtrArray *line_from(GoodEnd *search, const Commit *good, GError **error)
{
    GPtrArray *line = history_line(search->repository, good, search->bad, error);
    if (!line)
        return NULL;
    search->tried = line->len - 1;
    search->farthest = MAX(search->farthest, search->tried);
    search->at_root |= !good->parent;
    return line;
}

/* A history that is shorter gives its root. */
static GPtrArray *line_back(GoodEnd *search, guint back, GError **error)
{
    g_autofree char *revision = g_strdup_printf("%s~%u", search->bad->id, back);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Commit) good = history_resolve(search->repository, revision, &trouble);
    if (good)
        return line_from(search, good, error);
    if (!error_is(trouble, ERROR_NOT_FOUND) || !search->bad->parent) {
        fail_with(error, &trouble);
        return NULL;
    }
    for (good = commit_copy(search->bad); good && good->parent;) {
        g_autoptr(Commit) child = good;
        good = history_resolve(search->repository, child->parent, error);
    }
    return good ? line_from(search, good, error) : NULL;
}

GPtrArray *good_end_guess(GoodEnd *search, const Recipe *recipe, guint back, GError **error)
{
    g_autoptr(TriagedFailure) triaged = history_in_ci(recipe);
    g_autoptr(Commit) good = NULL;
    if (triaged && triaged->last_good)
        good = history_resolve(search->repository, triaged->last_good, NULL);
    GPtrArray *line = good ? line_from(search, good, NULL) : NULL;
    if (!line)
        return interrupt_check(error) ? line_back(search, back, error) : NULL;
    ui_note("CI last saw it pass at %.12s", good->id);
    text_set(&search->likely_bad, triaged->first_bad);
    return line;
}

/* A commit that cannot be judged may stand alone, or be of an era in which none can. So the
 * guesses after one take turns: nearer, and then further. */
GPtrArray *good_end_step_back(GoodEnd *search, const GPtrArray *line, bool fails, GError **error)
{
    if (fails) {
        search->failing = search->tried;
        text_set(&search->likely_bad, ((const Commit *)line->pdata[0])->id);
    } else {
        search->skips++;
    }
    bool can_go_further = !search->at_root && search->farthest < FARTHEST;
    guint far_side = fails ? search->farthest : search->tried;
    guint nearer = (search->failing + far_side) / 2;
    if (search->skips < MOST_SKIPS) {
        if (nearer > search->failing && (!can_go_further || (!fails && search->skips % 2)))
            return line_back(search, nearer, error);
        if (can_go_further)
            return line_back(search, MIN(search->farthest * GROWTH, FARTHEST), error);
    }
    fail(error, ERROR_UNANSWERED, "no commit that passes was found: it fails back to %.12s%s",
         search->failing ? search->likely_bad : search->bad->id,
         search->failing < search->farthest
             ? ", and the older ones that were tried cannot be judged"
             : "");
    return NULL;
}
