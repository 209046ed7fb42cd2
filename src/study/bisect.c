#include "study/bisect.h"

#include "base/files.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/prebuilt.h"
#include "recipe/factor.h"
#include "recipe/task.h"
#include "source/history.h"
#include "study/search.h"
#include "study/trial.h"

static const Field step_fields[] = {
    {FIELD(BisectStep, candidate, FIELD_TEXT)},
    {FIELD(BisectStep, mark, FIELD_TEXT)},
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
    {FIELD(Bisection, held, FIELD_OBJECT), .schema = &failure_schema},
    {0},
};
SCHEMA_DEFINE(Bisection, bisection, bisection_fields, 1);

typedef struct {
    Recipe *recipe;
    const Overrides *overrides;
    const BisectRequest *request;
    Bisection *bisection; /* also the journal */
    const char *journal_path;
    GStrv names;   /* of the candidates being searched, */
    GStrv commits; /* and, for nightlies, their commits */
} Bisector;

static Result *try_candidate(const Bisector *bisector, guint index, gint64 runs, gint64 enough,
                             GError **error)
{
    g_autoptr(Overrides) trial = overrides_copy(bisector->overrides);
    const char *name = bisector->names[index];
    trial->repeat = runs;
    trial->enough = enough;
    trial->yes = true;
    if (bisector->commits) {
        trial->from = FROM_NIGHTLY;
        text_set(&trial->nightly, name);
        text_set(&trial->rev, bisector->commits[index]);
    } else if (!factor_vary(bisector->request->toolchains ? "toolchain" : "rev", name, trial,
                            error)) {
        return NULL;
    }
    ui_note("trying %s", name);
    return replay(bisector->recipe, trial, error);
}

static BisectStep *take_step(Bisector *bisector, guint index, gint64 runs, gint64 enough,
                             GError **error)
{
    g_autoptr(Result) result = try_candidate(bisector, index, runs, enough, error);
    if (!result)
        return NULL;
    Bisection *bisection = bisector->bisection;
    if (result->verdict == VERDICT_REPRODUCED && !bisection->held.test) {
        trial_hold_failure(bisector->recipe, result);
        schema_assign(&failure_schema, &bisection->held, bisector->recipe->failures->pdata[0]);
    }
    BisectStep *step = bisect_step_new();
    g_autofree char *other = failure_summary(&result_deciding_test(result)->observed);
    step->candidate = g_strdup(bisector->names[index]);
    step->mark = g_strdup(result->verdict == VERDICT_REPRODUCED       ? "bad"
                          : result->verdict == VERDICT_NOT_REPRODUCED ? "good"
                                                                      : "skip");
    step->prebuilt = result->prebuilt;
    step->runs = result->runs;
    step->reproductions = result->reproductions;
    step->reason = result->verdict == VERDICT_DIFFERENT
                       ? g_strconcat("another failure: ", other, NULL)
                       : g_strdup(result->reason);
    g_ptr_array_add(bisection->steps, step);
    ui_note("%s: %s", step->candidate, step->mark);
    return schema_save_json(&bisection_schema, bisection, bisector->journal_path, error) ? step
                                                                                         : NULL;
}

static const BisectStep *recorded_step(const Bisector *bisector, guint index)
{
    ARRAY_EACH (BisectStep, step, bisector->bisection->steps)
        if (text_equal(step->candidate, bisector->names[index]))
            return step;
    return NULL;
}

static bool consult(guint index, gint64 runs, gint64 enough, Trial *trial, void *data,
                    GError **error)
{
    Bisector *bisector = data;
    const BisectStep *step = recorded_step(bisector, index);
    if (!step && !(step = take_step(bisector, index, runs, enough, error)))
        return false;
    *trial = (Trial){step->runs, step->reproductions, text_equal(step->mark, "skip")};
    return true;
}

static bool search_names(Bisector *bisector, Search *search, GError **error)
{
    gint64 given = bisector->overrides->repeat;
    *search = (Search){.count = strv_count(bisector->names),
                       .confidence = bisector->request->confidence,
                       .most_runs = given ? given : MAX(bisector->recipe->repeat, SEARCH_RATE_RUNS),
                       .oracle = consult,
                       .data = bisector};
    return search_run(search, error);
}

/* Where good turns to bad, the toolchain must not also turn from built here to prebuilt. */
static bool check_boundary(const Bisector *bisector, const Search *search, GError **error)
{
    if (search->end > SEARCH_RANGE)
        return true;
    const BisectStep *good = recorded_step(bisector, search->last_good);
    const BisectStep *bad = recorded_step(bisector, search->first_bad);
    if (good->prebuilt == bad->prebuilt)
        return true;
    g_autoptr(Overrides) trial = overrides_copy(bisector->overrides);
    trial->repeat = search->runs_per_step;
    trial->yes = true;
    text_set(&trial->rev, (bad->prebuilt ? bad : good)->candidate);
    return trial_control(bisector->recipe, trial,
                         bad->prebuilt ? VERDICT_REPRODUCED : VERDICT_NOT_REPRODUCED,
                         &bisector->bisection->reason, error);
}

static void conclude(const Bisector *bisector, const Search *search)
{
    static const char *const reasons[] = {
        [SEARCH_RANGE] = "skipped steps hide the culprit",
        [SEARCH_BAD_END_PASSES] = "the failure does not reproduce at the bad end",
        [SEARCH_BAD_END_SKIPPED] = "the bad end cannot be judged",
        [SEARCH_GOOD_END_FAILS] = "the good end fails in the same way; give an earlier one",
        [SEARCH_GOOD_END_SKIPPED] = "the good end cannot be judged; give another",
    };
    Bisection *bisection = bisector->bisection;
    if (bisection->reason)
        return;
    bisection->reason = g_strdup(reasons[search->end]);
    if (search->end > SEARCH_RANGE)
        return;
    bisection->last_good = g_strdup(bisector->names[search->last_good]);
    bisection->confidence = search->confidence;
    bisection->runs_per_step = search->runs_per_step;
    if (search->end == SEARCH_FOUND)
        bisection->first_bad = g_strdup(bisector->names[search->first_bad]);
    for (guint i = search->last_good + 1; search->end == SEARCH_RANGE && i <= search->first_bad;
         i++)
        strv_add(&bisection->range, bisector->names[i]);
}

/* Cuts the line of commits down to what lies between two nightlies. */
static bool narrow_by_nightlies(Bisector *bisector, const char *repository, GPtrArray *line,
                                GError **error)
{
    g_autoptr(Profile) profile = profile_load(bisector->recipe->profile, error);
    if (!profile || !profile->nightly_asset || !repository)
        return profile &&
               fail(error, ERROR_USAGE, "the %s profile knows no nightlies", profile->name);
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(((Commit *)line->pdata[0])->time);
    g_autofree char *since = g_date_time_format(start, "%F");
    g_autoptr(GPtrArray) nightlies =
        prebuilt_list_nightlies(repository, profile->nightly_asset, since, error);
    if (!nightlies)
        return false;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < line->len; i++) {
        ARRAY_EACH (Prebuilt, nightly, nightlies) {
            if (!text_equal(nightly->commit, ((Commit *)line->pdata[i])->id) ||
                strv_has(bisector->commits, nightly->commit))
                continue;
            strv_add(&bisector->names, nightly->name);
            strv_add(&bisector->commits, nightly->commit);
            g_array_append_val(positions, i);
        }
    }
    Search search = {.end = SEARCH_BAD_END_SKIPPED};
    if (positions->len > 1 && !search_names(bisector, &search, error))
        return false;
    strv_replace(&bisector->names, NULL);
    strv_replace(&bisector->commits, NULL);
    /* Nightlies are built with other options, so one that passes proves nothing unless another
     * fails. */
    guint end = search.end <= SEARCH_RANGE ? search.first_bad : 0;
    if (search.end <= SEARCH_RANGE ||
        (search.end == SEARCH_GOOD_END_FAILS && g_array_index(positions, guint, 0)))
        g_ptr_array_set_size(line, (int)g_array_index(positions, guint, end) + 1);
    if (search.end <= SEARCH_RANGE)
        g_ptr_array_remove_range(line, 0, g_array_index(positions, guint, search.last_good));
    ui_note("after the nightlies, %u commit%s may be the first bad one", line->len - 1,
            text_plural(line->len - 1));
    return true;
}

static GPtrArray *commits_between(const Recipe *recipe, const Overrides *overrides,
                                  const BisectRequest *request, const char *name, GError **error)
{
    const char *bad_name = text_or(request->bad, recipe->source.commit);
    if (!bad_name || (!name && !overrides->source)) {
        fail(error, ERROR_USAGE,
             bad_name ? "the repository is not known; give a clone of it with --source"
                      : "the recipe names no commit; give the bad one with --bad");
        return NULL;
    }
    g_autoptr(Repository) repository = repository_open(name, overrides->source, error);
    g_autoptr(Commit) bad = repository ? history_resolve(repository, bad_name, error) : NULL;
    g_autoptr(Commit) good = bad ? history_resolve(repository, request->good, error) : NULL;
    return good ? history_line(repository, good, bad, error) : NULL;
}

static char *journal_path(const Recipe *recipe, const Overrides *overrides, char *const *candidates,
                          double confidence)
{
    g_autofree char *text = recipe_dump(recipe);
    g_autofree char *settings = schema_dump_json(&overrides_schema, overrides);
    g_autofree char *ends = strv_join("\n", candidates);
    g_autofree char *all = g_strdup_printf("%s%s%s %g", text, settings, ends, confidence);
    g_autofree char *digest = text_digest(all);
    return state_path("bisections", digest);
}

static bool run_bisector(Bisector *bisector, const char *repository, GPtrArray *line,
                         GError **error)
{
    if (bisector->bisection->steps->len)
        ui_note("resuming after %u recorded steps", bisector->bisection->steps->len);
    if (bisector->bisection->held.test) {
        g_ptr_array_set_size(bisector->recipe->failures, 0);
        g_ptr_array_add(bisector->recipe->failures, failure_copy(&bisector->bisection->held));
    }
    if (line && bisector->request->nightlies &&
        !narrow_by_nightlies(bisector, repository, line, error))
        return false;
    strv_extend(&bisector->names, bisector->request->toolchains);
    for (guint i = 0; line && i < line->len; i++)
        strv_add(&bisector->names, ((Commit *)line->pdata[i])->id);
    Search search;
    if (!search_names(bisector, &search, error) ||
        (line && !check_boundary(bisector, &search, error)))
        return false;
    conclude(bisector, &search);
    if (line && bisector->bisection->first_bad)
        bisector->bisection->subject = g_strdup(((Commit *)line->pdata[search.first_bad])->subject);
    return tree_remove(bisector->journal_path, error);
}

Bisection *bisect(const Recipe *recipe, const Overrides *overrides, const BisectRequest *request,
                  GError **error)
{
    g_autofree char *repository = recipe_repository(recipe);
    g_autoptr(GPtrArray) line =
        request->toolchains ? NULL : commits_between(recipe, overrides, request, repository, error);
    if (!line && !request->toolchains)
        return NULL;
    /* Consent to a commit covers its ancestors. */
    g_autoptr(Overrides) at_bad_end = overrides_copy(overrides);
    if (line)
        text_set(&at_bad_end->rev, ((Commit *)line->pdata[line->len - 1])->id);
    else
        text_set(&at_bad_end->toolchain, request->toolchains[0]);
    if (!replay_consent(recipe, at_bad_end, error))
        return NULL;

    g_autofree char *path = journal_path(
        recipe, at_bad_end, line ? WORDS(((Commit *)line->pdata[0])->id) : request->toolchains,
        request->confidence);
    g_autoptr(Bisection) bisection =
        file_exists(path) ? schema_load_json(&bisection_schema, path, NULL) : NULL;
    if (!bisection)
        bisection = bisection_new();
    g_autoptr(Recipe) held = recipe_copy(recipe);
    /* Without a commit to measure changes from, a prebuilt toolchain would serve for every step. */
    text_set_if_unknown(&held->source.commit, at_bad_end->rev);
    Bisector bisector = {.recipe = held,
                         .overrides = overrides,
                         .request = request,
                         .bisection = bisection,
                         .journal_path = path};
    bool finished = run_bisector(&bisector, repository, line, error);
    g_strfreev(bisector.names);
    g_strfreev(bisector.commits);
    if (!finished && bisection->steps->len)
        ui_note("the steps so far are kept; the same command resumes");
    return finished ? g_steal_pointer(&bisection) : NULL;
}
