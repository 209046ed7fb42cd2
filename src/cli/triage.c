/* `triage` says whether each failure is new, old or flaky. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/ui.h"
#include "cli/deliver.h"
#include "job/load.h"
#include "recipe/distil.h"

#define DEFAULT_HISTORY 100
#define MOST_HISTORY 1000 /* GitHub lists no more runs of one branch. */
#define LONGEST_FILE_NAME 80

static bool can_be_replayed(const TriagedFailure *triaged)
{
    bool shows_a_failure = triaged->test || triaged->failure.fault.kind != KIND_UNKNOWN;
    return shows_a_failure && triaged->status != STATUS_INFRASTRUCTURE;
}

static Recipe *recipe_of(const Options *options, const TriagedFailure *triaged, GError **error)
{
    JobRequest request = {.log = text_or(triaged->url, options->arguments[0]), .job = options->job};
    g_autoptr(Job) job = job_load(&request, error);
    if (!job)
        return NULL;
    return recipe_from_job(job, NULL, NULL, error);
}

/* The job's name is a stranger's text, so only its letters and digits are kept. */
static char *recipe_stem(const char *directory, const TriagedFailure *triaged, guint number)
{
    g_autofree char *lower = g_ascii_strdown(text_or(triaged->job, "job"), -1);
    g_autofree char *words = pattern_replace("[^a-z0-9]+", lower, "-");
    g_autofree char *name = g_strdup_printf("%u-%.*s", number, LONGEST_FILE_NAME, words);
    g_autofree char *tidy = pattern_replace("-+$|(?<=-)-", name, "");
    return path_join(directory, tidy);
}

/* The file that holds the checksum of what was last written to the path. */
static char *record_of(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = text_digest(absolute);
    return state_path("recipes", name);
}

static bool may_replace(const char *path, const char *text)
{
    if (!file_exists(path))
        return true;
    g_autofree char *record = record_of(path);
    g_autofree char *checksum = file_checksum(path);
    g_autofree char *present = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    return text_equal(present, text) || (checksum && file_contains(record, checksum));
}

/* A file that somebody has edited stays, and the recipe goes beside it. */
static bool write_recipe(const Recipe *recipe, const char *stem, GError **error)
{
    g_autofree char *text = recipe_dump(recipe);
    g_autofree char *path = g_strconcat(stem, ".yaml", NULL);
    for (int copy = 2; !may_replace(path, text); copy++) {
        ui_note("keeping %s, which has been edited", path);
        text_take(&path, g_strdup_printf("%s.%d.yaml", stem, copy));
    }
    if (!file_write(path, text, error))
        return false;
    ui_note("wrote %s", path);
    g_autofree char *record = record_of(path);
    g_autofree char *checksum = file_checksum(path);
    file_write(record, text_or(checksum, ""), NULL); /* Without it, the file counts as edited. */
    return true;
}

/* One job whose recipe cannot be had does not cost the user the triage, nor the other recipes. */
static bool write_recipes(const Options *options, const Triage *triage, GError **error)
{
    g_auto(GStrv) done = NULL;
    ARRAY_EACH (TriagedFailure, triaged, triage->failures) {
        const char *job = text_or(triaged->url, "");
        if (!can_be_replayed(triaged) || strv_has(done, job))
            continue;
        strv_add(&done, job);
        g_autoptr(GError) problem = NULL;
        g_autoptr(Recipe) recipe = recipe_of(options, triaged, &problem);
        if (error_is(problem, ERROR_INTERRUPTED))
            return fail_with(error, &problem);
        if (!recipe) {
            ui_note("no recipe for '%s': %s", text_or(triaged->job, "the job"), problem->message);
            continue;
        }
        g_autofree char *stem = recipe_stem(options->recipes, triaged, strv_count(done));
        if (!write_recipe(recipe, stem, error))
            return false;
    }
    return true;
}

/* The failure most worth a report is the first that has no open issue yet. */
static const TriagedFailure *failure_to_report(const Triage *triage)
{
    const TriagedFailure *first = NULL;
    ARRAY_EACH (TriagedFailure, triaged, triage->failures) {
        if (!can_be_replayed(triaged))
            continue;
        bool is_reported = false;
        ARRAY_EACH (KnownIssue, issue, triaged->issues)
            is_reported |= issue->open && issue->same_failure;
        if (!is_reported)
            return triaged;
        if (!first)
            first = triaged;
    }
    return first;
}

static bool write_issue(const Options *options, const Triage *triage, GError **error)
{
    const TriagedFailure *triaged = failure_to_report(triage);
    if (!triaged)
        return deliver_issue(options, &(Findings){0}, error);
    g_autoptr(Recipe) recipe = recipe_of(options, triaged, error);
    if (!recipe)
        return false;
    Findings found = {recipe, .failure = &triaged->failure, .triaged = triaged};
    return deliver_issue(options, &found, error);
}

static bool write_files(const Options *options, const Triage *triage, GError **error)
{
    g_autofree char *comment = report_triage_markdown(triage);
    if (!deliver_text(options->markdown, comment, error))
        return false;
    if (options->recipes && !write_recipes(options, triage, error))
        return false;
    if (options->issue && !write_issue(options, triage, error))
        return false;
    return deliver_json(options, &triage_schema, triage, error);
}

static bool check_request(const Options *options, GError **error)
{
    if (options->history > MOST_HISTORY)
        return fail(error, ERROR_LIMIT, "--history is past GitHub's limit of %d runs",
                    MOST_HISTORY);
    if (text_equal(options->arguments[0], "-") && (options->recipes || options->issue))
        return fail(error, ERROR_USAGE,
                    "--recipes and --issue read the log again; save it to a file, or give its URL");
    return true;
}

int command_triage(const Options *options, GError **error)
{
    if (!check_request(options, error))
        return FAILED;
    TriageRequest request = {
        .log = options->arguments[0],
        .job = options->job,
        .branch = options->branch,
        .tests = options->tests,
        .history = options->history ? (guint)options->history : DEFAULT_HISTORY,
        .budget = options->overrides.budget,
    };
    g_autoptr(Triage) triage = triage_run(&request, error);
    if (!triage)
        return FAILED;
    ARRAY_EACH (TriagedFailure, triaged, triage->failures)
        saved_findings_keep_triage(triaged);
    if (deliver_wants_report(options))
        report_triage(triage);
    if (!write_files(options, triage, error))
        return FAILED;
    return triage_answers(triage) ? 0 : STATUS_UNANSWERED;
}
