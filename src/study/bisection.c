#include "study/bisection.h"

#include "base/text.h"
#include "base/ui.h"
#include "recipe/factor.h"
#include "study/trial.h"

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

const BisectStep *bisection_step_at(const Bisection *bisection, const char *candidate)
{
    ARRAY_EACH (BisectStep, step, bisection->steps)
        if (text_equal(step->candidate, candidate))
            return step;
    return NULL;
}

typedef struct {
    const Bisector *bisector;
    const CandidateList *candidates;
} Consultation;

void candidate_list_clear(CandidateList *candidates)
{
    g_strfreev(candidates->names);
    g_strfreev(candidates->commits);
}

static bool choose_candidate(const CandidateList *candidates, guint index, Overrides *trial,
                             GError **error)
{
    const char *name = candidates->names[index];
    if (candidates->kind == CANDIDATE_COMMITS)
        return factor_vary("rev", name, trial, error);
    if (candidates->kind == CANDIDATE_TOOLCHAINS)
        return factor_vary("toolchain", name, trial, error);
    trial->from = FROM_NIGHTLY;
    trial->mode.nightly = name;
    text_set(&trial->rev, candidates->commits[index]);
    return true;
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

static bool take_step(const Bisector *bisector, const char *name, const Overrides *trial,
                      GError **error)
{
    ui_note("trying %s", name);
    g_autoptr(Result) result = replay_trial(bisector->recipe, trial, error);
    if (!result)
        return false;

    Bisection *bisection = bisector->bisection;
    if (result->verdict == VERDICT_REPRODUCED && !bisection->held.test) {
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
    const Consultation *consultation = data;
    const Bisector *bisector = consultation->bisector;
    const char *name = consultation->candidates->names[index];
    if (!bisection_step_at(bisector->bisection, name)) {
        g_autoptr(Overrides) trial = overrides_copy(bisector->overrides);
        trial->repeat = runs;
        trial->mode.enough = enough;
        trial->yes = true;
        trial->rung = MAX(trial->rung, bisector->bisection->rung);
        if (!choose_candidate(consultation->candidates, index, trial, error))
            return false;
        if (!take_step(bisector, name, trial, error))
            return false;
    }
    const BisectStep *step = bisection_step_at(bisector->bisection, name);
    *answer = (TrialRuns){step->runs, step->reproductions, step->mark == MARK_SKIP};
    return true;
}

bool bisector_search(const Bisector *bisector, const CandidateList *candidates,
                     BoundarySearch *search, GError **error)
{
    Consultation consultation = {bisector, candidates};
    *search = (BoundarySearch){.count = strv_count(candidates->names),
                               .confidence = bisector->confidence,
                               .most_runs = MAX(bisector->recipe->repeat, SEARCH_RATE_RUNS),
                               .oracle = consult,
                               .data = &consultation};
    if (bisector->overrides->repeat)
        search->most_runs = bisector->overrides->repeat;
    bool finished = search_run(search, error);
    search->data = NULL;
    return finished;
}

bool bisector_try(const Bisector *bisector, const CandidateList *candidates, guint index,
                  gint64 runs, TrialRuns *answer, GError **error)
{
    return consult(index, runs, 1, answer, &(Consultation){bisector, candidates}, error);
}
