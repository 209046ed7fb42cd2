#include "study/bisect.h"

#include "base/text.h"
#include "base/ui.h"
#include "fetch/prebuilt.h"
#include "recipe/factor.h"
#include "recipe/task.h"
#include "replay/replay.h"
#include "source/history.h"
#include "study/search.h"

const char *const bisect_mark_names[MARK_COUNT] = {
    [MARK_SKIP] = "skip", [MARK_GOOD] = "good", [MARK_BAD] = "bad"};

static const Field step_fields[] = {
    {FIELD(BisectStep, candidate, FIELD_TEXT)},
    {FIELD(BisectStep, mark, FIELD_ENUM), FIELD_NAMES(bisect_mark_names)},
    {FIELD(BisectStep, runs, FIELD_COUNT)},
    {FIELD(BisectStep, reproductions, FIELD_COUNT)},
    {FIELD(BisectStep, reason, FIELD_TEXT)},
    {FIELD(BisectStep, prebuilt, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(BisectStep, bisect_step, step_fields, 0);

static const Field bisection_fields[] = {
    {FIELD(Bisection, first_bad, FIELD_TEXT)},
    {FIELD(Bisection, subject, FIELD_TEXT)},
    {FIELD(Bisection, last_good, FIELD_TEXT)},
    {FIELD(Bisection, range, FIELD_WORDS)},
    {FIELD(Bisection, reason, FIELD_TEXT)},
    {FIELD(Bisection, confidence, FIELD_REAL)},
    {FIELD(Bisection, runs_per_step, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Bisection, steps, FIELD_LIST), .schema = &bisect_step_schema},
    {FIELD(Bisection, rung, FIELD_ENUM), FIELD_NAMES(rung_names)},
    {FIELD(Bisection, reverted, FIELD_WORDS)},
    {FIELD(Bisection, held, FIELD_OBJECT), .schema = &failure_schema},
    {0},
};
SCHEMA_DEFINE(Bisection, bisection, bisection_fields, 1);

/* It writes each step into its journal, and never takes a step twice. */
typedef struct {
    Trials *trials;
    Recipe *recipe; /* narrowed to one failure once that has reproduced */
    const Overrides *overrides;
    const BisectRequest *request;
    Bisection *bisection;
    const char *journal_path;

    /* What is being searched, with the oldest first. */
    char *const *candidates; /* commits, or the request's toolchains */
    char *const *nightlies;  /* If set, each was built from the commit at its index. */
} Bisector;

static const BisectStep *step_at(const Bisection *bisection, const char *candidate)
{
    ARRAY_EACH (BisectStep, step, bisection->steps)
        if (text_equal(step->candidate, candidate))
            return step;
    return NULL;
}

static BisectStep *step_from_result(const char *candidate, const Result *result)
{
    BisectStep *step = bisect_step_new();
    step->candidate = g_strdup(candidate);
    step->prebuilt = result->prebuilt;
    step->runs = result->runs;
    step->reproductions = result->reproductions;
    step->reason = g_strdup(result->reason);
    if (result->verdict == VERDICT_REPRODUCED) {
        step->mark = MARK_BAD;
    } else if (result->verdict == VERDICT_NOT_REPRODUCED) {
        step->mark = MARK_GOOD;
    } else if (result->verdict == VERDICT_DIFFERENT) {
        g_autofree char *other = failure_quote(&result_deciding_test(result)->observed);
        text_take(&step->reason, g_strconcat("another failure: ", other, NULL));
    }
    return step;
}

static bool take_step(const Bisector *bisector, const char *candidate, const char *nightly,
                      Runs runs, GError **error)
{
    const char *name = text_or(nightly, candidate);
    Bisection *bisection = bisector->bisection;
    if (step_at(bisection, name))
        return true;
    if (!trials_afford(bisector->trials, 0))
        return fail(error, ERROR_UNANSWERED, "the budget ran out");
    g_autoptr(Overrides) trial = overrides_copy(bisector->overrides);
    trial->rung = MAX(trial->rung, bisection->rung);
    if (!factor_vary(bisector->request->toolchains ? "toolchain" : "rev", candidate, trial, error))
        return false;
    if (nightly) {
        trial->from = FROM_NIGHTLY;
        trial->mode.nightly = nightly;
    }
    ui_note("trying %s", name);
    g_autoptr(Result) result = trials_run(bisector->trials, bisector->recipe, trial, runs, error);
    if (!result)
        return false;

    if (result->verdict == VERDICT_REPRODUCED && !bisection->held.what.name) {
        trial_hold_failure(bisector->recipe, result);
        bisection->rung = MAX(result->rung, RUNG_TEST);
        schema_assign(&failure_schema, &bisection->held, bisector->recipe->failures->pdata[0]);
    }
    BisectStep *step = step_from_result(name, result);
    g_ptr_array_add(bisection->steps, step);
    ui_note("%s: %s", name, bisect_mark_names[step->mark]);
    return schema_save_json(&bisection_schema, bisection, bisector->journal_path, error);
}

static bool consult(guint index, gint64 runs, gint64 enough, TrialRuns *answer, void *data,
                    GError **error)
{
    const Bisector *bisector = data;
    const char *candidate = bisector->candidates[index];
    const char *nightly = bisector->nightlies ? bisector->nightlies[index] : NULL;
    if (!take_step(bisector, candidate, nightly, (Runs){runs, enough, .uncut = true}, error))
        return false;
    const BisectStep *step = step_at(bisector->bisection, text_or(nightly, candidate));
    *answer = (TrialRuns){step->runs, step->reproductions, step->mark == MARK_SKIP};
    return true;
}

static bool search_among(Bisector *bisector, char *const *candidates, char *const *nightlies,
                         BoundarySearch *search, GError **error)
{
    bisector->candidates = candidates;
    bisector->nightlies = nightlies;
    *search = (BoundarySearch){.count = strv_count(candidates),
                               .confidence = bisector->request->confidence,
                               .most_runs = MAX(bisector->recipe->repeat, SEARCH_RATE_RUNS),
                               .oracle = consult,
                               .data = bisector};
    if (bisector->overrides->repeat)
        search->most_runs = bisector->overrides->repeat;
    return search_run(search, error);
}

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

static const char *nightly_of(const GPtrArray *nightlies, const Commit *commit)
{
    ARRAY_EACH (Prebuilt, nightly, nightlies)
        if (text_equal(nightly->commit, commit->id))
            return nightly->name;
    return NULL;
}

static guint index_on_line(const GPtrArray *line, const char *id)
{
    guint index = 0;
    while (!text_equal(((const Commit *)line->pdata[index])->id, id))
        index++;
    return index;
}

/* Nightlies are built with other options, so a pass proves nothing unless another one fails. */
static void shorten_line(GPtrArray *line, char *const *commits, const BoundarySearch *search)
{
    g_assert(commits);
    if (search_has_boundary(search)) {
        guint bad = index_on_line(line, commits[search->first_bad]);
        guint good = index_on_line(line, commits[search->last_good]);
        g_ptr_array_set_size(line, (int)bad + 1);
        g_ptr_array_remove_range(line, 0, good);
        return;
    }
    guint oldest = index_on_line(line, commits[0]);
    if (search->end == SEARCH_GOOD_END_FAILS && oldest > 0)
        g_ptr_array_set_size(line, (int)oldest + 1);
}

/* A nightly takes a download where a commit takes a build, so they are searched first. The line of
 * Commits shrinks to what lies between a good one and a bad one. */
static bool narrow_by_nightlies(Bisector *bisector, GPtrArray *line, GError **error)
{
    g_autoptr(GPtrArray) nightlies = list_nightlies(bisector->recipe, line->pdata[0], error);
    if (!nightlies)
        return false;
    g_auto(GStrv) commits = NULL;
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (Commit, commit, line) {
        const char *name = nightly_of(nightlies, commit);
        if (!name)
            continue;
        strv_add(&commits, commit->id);
        strv_add(&names, name);
    }
    if (strv_count(commits) > 1) {
        BoundarySearch search;
        if (!search_among(bisector, commits, names, &search, error))
            return false;
        shorten_line(line, commits, &search);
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

static bool search_toolchains(Bisector *bisector, GError **error)
{
    BoundarySearch search;
    if (!search_among(bisector, bisector->request->toolchains, NULL, &search, error))
        return false;
    conclude(bisector->bisection, bisector->request->toolchains, &search);
    return true;
}

/* Where good turns to bad, the toolchain must not also turn from built here to prebuilt. If it does
 * and that matters, this gives the bisection its reason for having no answer. */
static bool check_boundary(const Bisector *bisector, char *const *names,
                           const BoundarySearch *search, GError **error)
{
    const BisectStep *good = step_at(bisector->bisection, names[search->last_good]);
    const BisectStep *bad = step_at(bisector->bisection, names[search->first_bad]);
    if (good->prebuilt == bad->prebuilt)
        return true;

    Overrides control = *bisector->overrides;
    control.rung = bisector->bisection->rung;
    control.rev = (bad->prebuilt ? bad : good)->candidate;
    return trials_control(bisector->trials, bisector->recipe, &control, search->runs_per_step,
                          bad->prebuilt ? VERDICT_REPRODUCED : VERDICT_NOT_REPRODUCED,
                          &bisector->bisection->reason, error);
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
    g_autoptr(GArray) reverts = history_reverts(repository, whole, culprit);
    for (guint i = reverts->len; i > 0 && !*restart; i--) {
        guint index = g_array_index(reverts, guint, i - 1);
        const Commit *revert = whole->pdata[index];
        if (!take_step(bisector, revert->id, NULL, (Runs){runs, 1, .uncut = true}, error))
            return false;
        const BisectStep *step = step_at(bisector->bisection, revert->id);
        if (!step->reproductions && step->mark != MARK_SKIP)
            *restart = index;
    }
    return true;
}

static bool search_commits(Bisector *bisector, GPtrArray *whole, GError **error)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_ptr_array_extend(line, whole, NULL, NULL);
    if (bisector->request->nightlies && !narrow_by_nightlies(bisector, line, error))
        return false;

    g_auto(GStrv) commits = NULL;
    ARRAY_EACH (Commit, commit, line)
        strv_add(&commits, commit->id);
    g_assert(commits);
    BoundarySearch search;
    if (!search_among(bisector, commits, NULL, &search, error))
        return false;
    const char *culprit = commits[search.first_bad];
    guint restart = 0;
    if (search.end == SEARCH_FOUND &&
        !find_passing_revert(bisector, whole, culprit, search.runs_per_step, &restart, error))
        return false;
    if (restart) {
        ui_note("%.12s was reverted, and the test passed again; searching on", culprit);
        strv_add_once(&bisector->bisection->reverted, culprit);
        g_ptr_array_remove_range(whole, 0, restart);
        return search_commits(bisector, whole, error);
    }

    if (search_has_boundary(&search) && !check_boundary(bisector, commits, &search, error))
        return false;
    Bisection *bisection = bisector->bisection;
    if (bisection->reason)
        return true;
    conclude(bisection, commits, &search);
    if (bisection->first_bad)
        bisection->subject = g_strdup(((const Commit *)line->pdata[search.first_bad])->subject);
    return true;
}

/* The Commits from the good one to the bad one. */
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

/* What an interrupted search recorded, and holds the recipe to the same failure. */
static Bisection *resume(const char *path, Recipe *recipe)
{
    Bisection *bisection = schema_load_json(&bisection_schema, path, NULL);
    if (!bisection)
        return bisection_new();
    if (bisection->steps->len)
        ui_note("resuming after %u recorded steps", bisection->steps->len);
    if (bisection->held.what.name) {
        g_ptr_array_set_size(recipe->failures, 0);
        g_ptr_array_add(recipe->failures, failure_copy(&bisection->held));
    }
    return bisection;
}

Bisection *bisect(Trials *trials, const Recipe *recipe, const Overrides *overrides,
                  const BisectRequest *request, GError **error)
{
    g_autoptr(GPtrArray) line = NULL;
    Overrides at_bad_end = *overrides;
    if (request->toolchains) {
        at_bad_end.toolchain = request->toolchains[0];
    } else {
        line = commits_between(recipe, overrides, request, error);
        if (!line)
            return NULL;
        at_bad_end.rev = ((const Commit *)line->pdata[line->len - 1])->id;
    }
    /* Consent to a commit covers its ancestors. */
    if (!replay_consent(recipe, &at_bad_end, error))
        return NULL;

    g_autoptr(Recipe) held = recipe_copy(recipe);
    /* Without a commit to measure changes from, a prebuilt toolchain would serve for every step. */
    text_set_if_unknown(&held->source.commit, at_bad_end.rev);
    g_autofree char *path = journal_path(recipe, &at_bad_end, request, line);
    g_autoptr(Bisection) bisection = resume(path, held);
    Overrides consented = *overrides;
    consented.yes = true;
    Bisector bisector = {trials, held, &consented, request, bisection, path};
    if (line ? !search_commits(&bisector, line, error) : !search_toolchains(&bisector, error)) {
        if (bisection->steps->len)
            ui_note("the steps so far are kept; the same command resumes");
        return NULL;
    }
    if (!tree_remove(path, error))
        return NULL;
    return g_steal_pointer(&bisection);
}
