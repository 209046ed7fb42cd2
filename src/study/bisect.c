#include "study/bisect.h"

#include "base/text.h"
#include "base/ui.h"
#include "fetch/prebuilt.h"
#include "recipe/factor.h"
#include "recipe/task.h"
#include "replay/replay.h"
#include "source/consent.h"
#include "study/carry.h"
#include "study/good_end.h"
#include "study/search.h"
#include "toolchain/cost.h"

/* With no good commit in sight, this many builds are expected. */
#define USUAL_BUILDS 8

/* The first step back spans a few nightlies, where those are searched. */
#define COMMITS_OF_NIGHTLIES 64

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
    {FIELD(Bisection, tests_only, FIELD_BOOL)},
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

    /* A search of toolchains has none of these. */
    Repository *repository;
    GPtrArray *line; /* the Commits from the good end to the bad one */
    Carry carry;
    bool bad_is_unverified;
    GoodEnd good_end;
    SearchEnd end; /* of the latest search */

    /* What is being searched, with the oldest first. */
    char *const *candidates; /* commits, or the request's toolchains */
    char *const *nightlies;  /* If set, each was built from the commit at its index. */
    const BoundarySearch *search;
} Bisector;

static void bisector_clear(Bisector *bisector)
{
    g_clear_pointer(&bisector->line, g_ptr_array_unref);
    g_clear_pointer(&bisector->repository, repository_free);
    carry_clear(&bisector->carry);
    good_end_clear(&bisector->good_end);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisector, bisector_clear)

static const Test *test_of(const Bisector *bisector)
{
    return &((const Failure *)bisector->recipe->failures->pdata[0])->what;
}

static guint index_on_line(const GPtrArray *line, const char *id)
{
    guint index = 0;
    while (!text_equal(((const Commit *)line->pdata[index])->id, id))
        index++;
    return index;
}

static const BisectStep *step_at(const Bisection *bisection, const char *candidate)
{
    ARRAY_EACH (BisectStep, step, bisection->steps)
        if (text_equal(step->candidate, candidate))
            return step;
    return NULL;
}

static bool has_good_step(const Bisection *bisection)
{
    ARRAY_EACH (BisectStep, step, bisection->steps)
        if (step->mark == MARK_GOOD)
            return true;
    return false;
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

/* Gives the trial what is carried to its commit, as a patch beside the journal. */
static bool carry_to_trial(Bisector *bisector, Overrides *trial, GError **error)
{
    if (!bisector->line)
        return true;
    g_autofree char *patch = carry_to(&bisector->carry, test_of(bisector), bisector->line,
                                      index_on_line(bisector->line, trial->rev), error);
    text_set(&trial->patch, NULL);
    if (!patch || !*patch)
        return patch;
    /* A trusted commit is none with a stranger's test in it. */
    trial->mode.confined = bisector->bad_is_unverified;
    trial->patch = g_strdup_printf("%s.patches/%s.patch", bisector->journal_path, trial->rev);
    return file_write(trial->patch, patch, error);
}

/* A test that seems new may only have moved, and then runs best as the commit has it. */
static Result *run_step(Bisector *bisector, Overrides *trial, Runs runs, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    if (!carry_to_trial(bisector, trial, &trouble)) {
        if (error_is(trouble, ERROR_UNANSWERED))
            return result_unanswered(bisector->recipe, trouble->message);
        fail_with(error, &trouble);
        return NULL;
    }
    g_autoptr(Result) result = trials_run(bisector->trials, bisector->recipe, trial, runs, error);
    if (!result || result->runs || !trial->patch || bisector->overrides->patch ||
        bisector->carry.keeps_tests || result->verdict == VERDICT_REPRODUCED)
        return g_steal_pointer(&result);
    text_set(&trial->patch, NULL);
    g_autoptr(Result) plain = trials_run(bisector->trials, bisector->recipe, trial, runs, error);
    return !plain || plain->runs ? g_steal_pointer(&plain) : g_steal_pointer(&result);
}

static bool take_step(Bisector *bisector, const char *candidate, const char *nightly, Runs runs,
                      guint left, GError **error)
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
    bool may_step_back = bisector->good_end.bad && !has_good_step(bisection);
    cost_expect_builds(may_step_back ? MAX(left, USUAL_BUILDS) : left);
    trials_announce(bisector->trials, name, left);
    g_autoptr(Result) result = run_step(bisector, trial, runs, error);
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
    Bisector *bisector = data;
    const char *candidate = bisector->candidates[index];
    const char *nightly = bisector->nightlies ? bisector->nightlies[index] : NULL;
    guint left = search_steps_left(bisector->search, index);
    if (!take_step(bisector, candidate, nightly, (Runs){runs, enough, .uncut = true}, left, error))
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
    for (guint i = 0; candidates && candidates[i]; i++)
        if (text_equal(candidates[i], bisector->good_end.likely_bad))
            search->likely_bad = i;
    bisector->search = search;
    bool done = search_run(search, error);
    bisector->search = NULL;
    bisector->end = search->end;
    return done;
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
static bool check_boundary(Bisector *bisector, char *const *names, const BoundarySearch *search,
                           GError **error)
{
    const BisectStep *good = step_at(bisector->bisection, names[search->last_good]);
    const BisectStep *bad = step_at(bisector->bisection, names[search->first_bad]);
    if (good->prebuilt == bad->prebuilt)
        return true;

    g_autoptr(Overrides) control = overrides_copy(bisector->overrides);
    control->rung = bisector->bisection->rung;
    text_set(&control->rev, (bad->prebuilt ? bad : good)->candidate);
    return carry_to_trial(bisector, control, error) &&
           trials_control(bisector->trials, bisector->recipe, control, search->runs_per_step,
                          bad->prebuilt ? VERDICT_REPRODUCED : VERDICT_NOT_REPRODUCED,
                          &bisector->bisection->reason, error);
}

/* If the culprit was reverted and the failure went away, something later brought it back. This sets
 * *restart to the index on the line of the last such revert, or to 0. */
static bool find_passing_revert(Bisector *bisector, const char *culprit, gint64 runs,
                                guint *restart, GError **error)
{
    const GPtrArray *whole = bisector->line;
    g_autoptr(GArray) reverts = history_reverts(bisector->repository, whole, culprit);
    for (guint i = reverts->len; i > 0 && !*restart; i--) {
        guint index = g_array_index(reverts, guint, i - 1);
        const Commit *revert = whole->pdata[index];
        if (!take_step(bisector, revert->id, NULL, (Runs){runs, 1, .uncut = true}, i, error))
            return false;
        const BisectStep *step = step_at(bisector->bisection, revert->id);
        if (!step->reproductions && step->mark != MARK_SKIP)
            *restart = index;
    }
    return true;
}

static bool search_commits(Bisector *bisector, GError **error)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    g_ptr_array_extend(line, bisector->line, NULL, NULL);
    bisector->end = SEARCH_FOUND;
    if (bisector->request->nightlies && carry_changes_code(&bisector->carry, test_of(bisector)))
        ui_note_once("no nightly has the patch's change of the code, so only commits are searched");
    else if (bisector->request->nightlies && !narrow_by_nightlies(bisector, line, error))
        return false;
    /* A further step back costs a download, where the commits before that nightly cost builds. */
    const GoodEnd *good_end = &bisector->good_end;
    if (bisector->end == SEARCH_GOOD_END_FAILS && good_end->bad && !good_end->at_root)
        return true;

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
        !find_passing_revert(bisector, culprit, search.runs_per_step, &restart, error))
        return false;
    if (restart) {
        ui_note("%.12s was reverted, and the test passed again; searching on", culprit);
        strv_add_once(&bisector->bisection->reverted, culprit);
        g_ptr_array_remove_range(bisector->line, 0, restart);
        return search_commits(bisector, error);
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

/* Returns whether there is another line to search. If there is none, the bisection has its reason.
 */
static bool step_back(Bisector *bisector, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    GPtrArray *line = good_end_step_back(&bisector->good_end, bisector->line,
                                         bisector->end == SEARCH_GOOD_END_FAILS, &trouble);
    text_set(&bisector->bisection->reason, trouble ? trouble->message : NULL);
    if (!line)
        return !error_is(trouble, ERROR_UNANSWERED) && fail_with(error, &trouble);
    g_ptr_array_unref(bisector->line);
    bisector->line = line;
    if (!step_at(bisector->bisection, ((const Commit *)line->pdata[0])->id))
        ui_note("stepping back to %u commit%s before the bad one", line->len - 1,
                text_plural(line->len - 1));
    return true;
}

/* A patch may hold a fix with its test. The fix would hide the fault at every commit. */
static bool leave_out_fix(Bisector *bisector)
{
    if (!carry_changes_code(&bisector->carry, test_of(bisector)))
        return false;
    ui_note("the test passes with the patch, so only the patch's changes to tests are carried");
    Bisection *bisection = bisector->bisection;
    bisection->tests_only = bisector->carry.tests_only = true;
    text_set(&bisection->reason, NULL);
    g_ptr_array_set_size(bisection->steps, 0);
    return true;
}

static bool search_history(Bisector *bisector, GError **error)
{
    for (bool again = true; again;) {
        if (!search_commits(bisector, error))
            return false;
        SearchEnd end = bisector->end;
        bool lacks_good = end == SEARCH_GOOD_END_FAILS || end == SEARCH_GOOD_END_SKIPPED;
        if (lacks_good && bisector->good_end.bad)
            again = step_back(bisector, error);
        else
            again = end == SEARCH_BAD_END_PASSES && leave_out_fix(bisector);
    }
    return !*error;
}

static Commit *find_bad_end(Bisector *bisector, GError **error)
{
    const char *source = bisector->overrides->source;
    const char *bad_name = text_or(bisector->request->bad, bisector->recipe->source.commit);
    if (!bad_name) {
        fail(error, ERROR_USAGE, "the recipe names no commit; give the bad one with --bad");
        return NULL;
    }
    g_autofree char *name = recipe_repository(bisector->recipe);
    if (!name && !source) {
        fail(error, ERROR_USAGE, "the repository is not known; give a clone of it with --source");
        return NULL;
    }
    bisector->repository = repository_open(name, source, error);
    return bisector->repository ? history_resolve(bisector->repository, bad_name, error) : NULL;
}

static GPtrArray *first_line(Bisector *bisector, const Commit *bad, GError **error)
{
    const BisectRequest *request = bisector->request;
    if (request->good) {
        g_autoptr(Commit) good = history_resolve(bisector->repository, request->good, error);
        return good ? history_line(bisector->repository, good, bad, error) : NULL;
    }
    bisector->good_end = (GoodEnd){bisector->repository, bad};
    return good_end_guess(&bisector->good_end, bisector->recipe,
                          request->nightlies ? COMMITS_OF_NIGHTLIES : 1, error);
}

static bool verify_bad_end(Bisector *bisector, const Overrides *at_bad_end, GError **error)
{
    Overrides unpatched = *at_bad_end;
    unpatched.patch = NULL;
    g_autoptr(Task) task = task_new(bisector->recipe, &unpatched, error);
    g_autoptr(Sources) sources = task ? sources_of(bisector->recipe, &unpatched, error) : NULL;
    g_auto(GStrv) concerns = NULL;
    if (!sources || !consent_list_concerns(task, sources, false, &concerns, error))
        return false;
    bisector->bad_is_unverified = concerns;
    return true;
}

static bool prepare_history(Bisector *bisector, const Commit *bad, Overrides *overrides,
                            GError **error)
{
    Recipe *recipe = bisector->recipe;
    bisector->line = first_line(bisector, bad, error);
    if (!bisector->line ||
        !carry_start(&bisector->carry, bisector->repository, recipe, overrides, bad, error))
        return false;
    if (!overrides->patch)
        return true;
    /* E2E tests that came from another tree would not have the patch. */
    overrides->keep_tests = false;
    if (!recipe->tests.repository ||
        text_equal(recipe->tests.repository, recipe->source.repository))
        schema_assign(&source_schema, &recipe->tests, &(Source){0});
    return true;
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
    g_autofree char *patch = at_bad_end->patch ? file_checksum(at_bad_end->patch) : NULL;
    g_autofree char *all = g_strdup_printf("%s%s%s %s %g%s", text, settings, others, state,
                                           request->confidence, text_or(patch, ""));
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
    g_autoptr(Recipe) held = recipe_copy(recipe);
    Overrides consented = *overrides;
    consented.yes = true;
    g_auto(Bisector) bisector = {trials, held, &consented, request};
    g_autoptr(Commit) bad = NULL;
    Overrides at_bad_end = *overrides;
    if (request->toolchains) {
        at_bad_end.toolchain = request->toolchains[0];
    } else {
        bad = find_bad_end(&bisector, error);
        if (!bad || !prepare_history(&bisector, bad, &consented, error))
            return NULL;
        at_bad_end.rev = bad->id;
    }
    /* Consent to a commit covers its ancestors. */
    if (!replay_consent(recipe, &at_bad_end, error) ||
        (bad && !verify_bad_end(&bisector, &at_bad_end, error)))
        return NULL;

    /* Without a commit to measure changes from, a prebuilt toolchain would serve for every step. */
    text_set_if_unknown(&held->source.commit, at_bad_end.rev);
    g_autofree char *path = journal_path(recipe, &at_bad_end, request, bisector.line);
    g_autoptr(Bisection) bisection = resume(path, held);
    bisector.bisection = bisection;
    bisector.journal_path = path;
    bisector.carry.tests_only = bisection->tests_only;
    if (bad ? !search_history(&bisector, error) : !search_toolchains(&bisector, error)) {
        if (bisection->steps->len)
            ui_note("the steps so far are kept; the same command resumes");
        return NULL;
    }
    g_autofree char *patches = g_strconcat(path, ".patches", NULL);
    if (!tree_remove(path, error) || !tree_remove(patches, error))
        return NULL;
    return g_steal_pointer(&bisection);
}
