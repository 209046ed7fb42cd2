#include "study/bisect.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/prebuilt.h"
#include "recipe/task.h"
#include "source/history.h"
#include "study/bisection.h"
#include "study/trial.h"

/* A nightly takes a download where a commit takes a build, so `bisect --nightlies` first searches
 * those. */

static GPtrArray *list_nightlies(const Recipe *recipe, const Commit *oldest, GError **error)
{
    g_autoptr(Profile) profile = profile_load(recipe->profile, error);
    if (!profile)
        return NULL;
    g_autofree char *repository = recipe_repository(recipe);
    if (!profile->nightly_asset || !repository) {
        fail(error, ERROR_USAGE, "the %s profile knows no nightlies", profile->name);
        return NULL;
    }
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(oldest->time);
    g_autofree char *since = g_date_time_format(start, "%F");
    return prebuilt_list_nightlies(repository, profile->nightly_asset, since, error);
}

static CandidateList nightlies_on_line(const GPtrArray *nightlies, const GPtrArray *line)
{
    CandidateList candidates = {CANDIDATE_NIGHTLIES};
    ARRAY_EACH (Commit, commit, line) {
        ARRAY_EACH (Prebuilt, nightly, nightlies) {
            if (!text_equal(nightly->commit, commit->id))
                continue;
            strv_add(&candidates.names, nightly->name);
            strv_add(&candidates.commits, nightly->commit);
            break;
        }
    }
    return candidates;
}

static guint place_on_line(const GPtrArray *line, const char *id)
{
    guint place = 0;
    while (!text_equal(((const Commit *)line->pdata[place])->id, id))
        place++;
    return place;
}

/* Nightlies are built with other options, so one that passes proves nothing unless another fails.
 */
static void cut_line(GPtrArray *line, const CandidateList *candidates, const BoundarySearch *search)
{
    if (search_has_boundary(search)) {
        guint bad = place_on_line(line, candidates->commits[search->first_bad]);
        guint good = place_on_line(line, candidates->commits[search->last_good]);
        g_ptr_array_set_size(line, (int)bad + 1);
        g_ptr_array_remove_range(line, 0, good);
        return;
    }
    guint oldest = place_on_line(line, candidates->commits[0]);
    if (search->end == SEARCH_GOOD_END_FAILS && oldest > 0)
        g_ptr_array_set_size(line, (int)oldest + 1);
}

/* Cuts a line of Commits down to what lies between a good nightly and a bad one. */
static bool bisect_narrow_by_nightlies(const Bisector *bisector, GPtrArray *line, GError **error)
{
    g_autoptr(GPtrArray) nightlies = list_nightlies(bisector->recipe, line->pdata[0], error);
    if (!nightlies)
        return false;
    g_auto(CandidateList) candidates = nightlies_on_line(nightlies, line);
    if (strv_count(candidates.names) > 1) {
        BoundarySearch search;
        if (!bisector_search(bisector, &candidates, &search, error))
            return false;
        cut_line(line, &candidates, &search);
    }
    ui_note("after the nightlies, %u commit%s may be the first bad one", line->len - 1,
            text_plural(line->len - 1));
    return true;
}

static const char *const reasons[] = {
    [SEARCH_RANGE] = "skipped steps hide the culprit",
    [SEARCH_BAD_END_PASSES] = "the failure does not reproduce at the bad end",
    [SEARCH_BAD_END_SKIPPED] = "the bad end cannot be judged",
    [SEARCH_GOOD_END_FAILS] = "the good end fails in the same way; give an earlier one",
    [SEARCH_GOOD_END_SKIPPED] = "the good end cannot be judged; give another",
};

static void conclude(Bisection *bisection, char *const *names, const BoundarySearch *search)
{
    bisection->reason = g_strdup(reasons[search->end]);
    if (!search_has_boundary(search))
        return;
    bisection->last_good = g_strdup(names[search->last_good]);
    bisection->confidence = search->confidence;
    bisection->runs_per_step = search->runs_per_step;
    if (search->end == SEARCH_FOUND) {
        bisection->first_bad = g_strdup(names[search->first_bad]);
        return;
    }
    for (guint i = search->last_good + 1; i <= search->first_bad; i++)
        strv_add(&bisection->range, names[i]);
}

static bool search_toolchains(const Bisector *bisector, char *const *toolchains, GError **error)
{
    g_auto(CandidateList) candidates = {CANDIDATE_TOOLCHAINS, g_strdupv((char **)toolchains)};
    BoundarySearch search;
    if (!bisector_search(bisector, &candidates, &search, error))
        return false;
    conclude(bisector->bisection, candidates.names, &search);
    return true;
}

/* Where good turns to bad, the toolchain must not also turn from built here to prebuilt. If it does
 * and that matters, this gives the bisection its reason for having no answer. */
static bool check_boundary(const Bisector *bisector, char *const *names,
                           const BoundarySearch *search, GError **error)
{
    const BisectStep *good = bisection_step_at(bisector->bisection, names[search->last_good]);
    const BisectStep *bad = bisection_step_at(bisector->bisection, names[search->first_bad]);
    if (good->prebuilt == bad->prebuilt)
        return true;

    g_autoptr(Overrides) trial = overrides_copy(bisector->overrides);
    trial->repeat = search->runs_per_step;
    trial->yes = true;
    trial->rung = bisector->bisection->rung;
    Verdict when_prebuilt = VERDICT_NOT_REPRODUCED;
    text_set(&trial->rev, good->candidate);
    if (bad->prebuilt) {
        when_prebuilt = VERDICT_REPRODUCED;
        text_set(&trial->rev, bad->candidate);
    }
    return trial_control(bisector->recipe, trial, when_prebuilt, &bisector->bisection->reason,
                         error);
}

static CandidateList candidates_of(const GPtrArray *line)
{
    CandidateList candidates = {CANDIDATE_COMMITS};
    ARRAY_EACH (Commit, commit, line)
        strv_add(&candidates.names, commit->id);
    return candidates;
}

/* If the culprit was reverted and the failure went away, something later brought it back. This sets
 * *restart to the index in `whole` of the last such revert, or to 0. */
static bool find_passing_revert(const Bisector *bisector, const GPtrArray *whole,
                                const char *culprit, gint64 runs, guint *restart, GError **error)
{
    g_autofree char *name = recipe_repository(bisector->recipe);
    g_autoptr(Repository) repository = repository_open(name, bisector->overrides->source, error);
    if (!repository)
        return false;
    g_auto(CandidateList) all = candidates_of(whole);
    g_autoptr(GArray) reverts = history_reverts(repository, whole, culprit);
    for (guint i = reverts->len; i > 0 && !*restart; i--) {
        guint index = g_array_index(reverts, guint, i - 1);
        TrialRuns trial = {0};
        if (!bisector_try(bisector, &all, index, runs, &trial, error))
            return false;
        if (!trial.reproductions && !trial.skipped)
            *restart = index;
    }
    return true;
}

static bool search_commits(const Bisector *bisector, const BisectRequest *request, GPtrArray *whole,
                           GError **error)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_ptr_array_extend(line, whole, NULL, NULL);
    if (request->nightlies && !bisect_narrow_by_nightlies(bisector, line, error))
        return false;

    g_auto(CandidateList) candidates = candidates_of(line);
    BoundarySearch search;
    if (!bisector_search(bisector, &candidates, &search, error))
        return false;
    const char *culprit = candidates.names[search.first_bad];
    guint restart = 0;
    if (search.end == SEARCH_FOUND &&
        !find_passing_revert(bisector, whole, culprit, search.runs_per_step, &restart, error))
        return false;
    if (restart) {
        ui_note("%.12s was reverted, and the test passed again; searching on", culprit);
        strv_add_once(&bisector->bisection->reverted, culprit);
        g_ptr_array_remove_range(whole, 0, restart);
        return search_commits(bisector, request, whole, error);
    }

    if (search_has_boundary(&search) && !check_boundary(bisector, candidates.names, &search, error))
        return false;
    Bisection *bisection = bisector->bisection;
    if (bisection->reason)
        return true;
    conclude(bisection, candidates.names, &search);
    if (bisection->first_bad)
        bisection->subject = g_strdup(((const Commit *)line->pdata[search.first_bad])->subject);
    return true;
}

/* Returns the Commits from the good one to the bad one. */
static GPtrArray *commits_between(const Recipe *recipe, const Overrides *overrides,
                                  const BisectRequest *request, GError **error)
{
    const char *bad_name = text_or(request->bad, recipe->source.commit);
    if (!bad_name) {
        fail(error, ERROR_USAGE, "the recipe names no commit; give the bad one with --bad");
        return NULL;
    }
    g_autofree char *name = recipe_repository(recipe);
    if (!name && !overrides->source) {
        fail(error, ERROR_USAGE, "the repository is not known; give a clone of it with --source");
        return NULL;
    }
    g_autoptr(Repository) repository = repository_open(name, overrides->source, error);
    if (!repository)
        return NULL;
    g_autoptr(Commit) bad = history_resolve(repository, bad_name, error);
    if (!bad)
        return NULL;
    g_autoptr(Commit) good = history_resolve(repository, request->good, error);
    if (!good)
        return NULL;
    return history_line(repository, good, bad, error);
}

/* Only the very same search finds this journal again. */
static char *journal_path(const Recipe *recipe, const Overrides *at_bad_end,
                          const BisectRequest *request, const GPtrArray *line)
{
    g_autofree char *text = recipe_dump(recipe);
    g_autofree char *settings = schema_dump_json(&overrides_schema, at_bad_end);
    g_autofree char *others = strv_join("\n", request->toolchains);
    if (line)
        text_set(&others, ((const Commit *)line->pdata[0])->id);
    g_autofree char *state = trial_state_of_tools(at_bad_end, request->toolchains);
    g_autofree char *all =
        g_strdup_printf("%s%s%s %s %g", text, settings, others, state, request->confidence);
    g_autofree char *digest = text_digest(all);
    return state_path("bisections", digest);
}

/* Returns what an interrupted search recorded, and holds the recipe to the same failure. */
static Bisection *resume(const char *path, Recipe *recipe)
{
    Bisection *bisection = schema_load_json(&bisection_schema, path, NULL);
    if (!bisection)
        return bisection_new();
    if (bisection->steps->len)
        ui_note("resuming after %u recorded steps", bisection->steps->len);
    if (bisection->held.test) {
        g_ptr_array_set_size(recipe->failures, 0);
        g_ptr_array_add(recipe->failures, failure_copy(&bisection->held));
    }
    return bisection;
}

static bool search_all(const Bisector *bisector, const BisectRequest *request, GPtrArray *line,
                       GError **error)
{
    if (line)
        return search_commits(bisector, request, line, error);
    return search_toolchains(bisector, request->toolchains, error);
}

Bisection *bisect(const Recipe *recipe, const Overrides *overrides, const BisectRequest *request,
                  GError **error)
{
    g_autoptr(GPtrArray) line = NULL;
    g_autoptr(Overrides) at_bad_end = overrides_copy(overrides);
    if (request->toolchains) {
        text_set(&at_bad_end->toolchain, request->toolchains[0]);
    } else {
        line = commits_between(recipe, overrides, request, error);
        if (!line)
            return NULL;
        text_set(&at_bad_end->rev, ((const Commit *)line->pdata[line->len - 1])->id);
    }
    /* Consent to a commit covers its ancestors. */
    if (!replay_consent(recipe, at_bad_end, error))
        return NULL;

    g_autoptr(Recipe) held = recipe_copy(recipe);
    /* Without a commit to measure changes from, a prebuilt toolchain would serve for every step. */
    text_set_if_unknown(&held->source.commit, at_bad_end->rev);
    g_autofree char *path = journal_path(recipe, at_bad_end, request, line);
    g_autoptr(Bisection) bisection = resume(path, held);
    Bisector bisector = {held, overrides, request->confidence, bisection, path};
    if (!search_all(&bisector, request, line, error)) {
        if (bisection->steps->len)
            ui_note("the steps so far are kept; the same command resumes");
        return NULL;
    }
    if (!tree_remove(path, error))
        return NULL;
    return g_steal_pointer(&bisection);
}
