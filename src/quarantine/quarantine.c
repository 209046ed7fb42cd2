#include "quarantine/quarantine.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/yaml.h"
#include "fetch/github.h"
#include "quarantine/intel_llvm_features.h"
#include "quarantine/lit_directive.h"
#include "report/wording.h"
#include "source/history.h"
#include "study/saved_findings.h"

#include <git2.h>

static const Field quarantined_test_fields[] = {
    {FIELD(QuarantinedTest, test, FIELD_TEXT)},
    {FIELD(QuarantinedTest, path, FIELD_TEXT)},
    {FIELD(QuarantinedTest, directive, FIELD_TEXT)},
    {FIELD(QuarantinedTest, condition, FIELD_TEXT)},
    {FIELD(QuarantinedTest, refusal, FIELD_TEXT)},
    {FIELD(QuarantinedTest, notes, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(QuarantinedTest, quarantined_test, quarantined_test_fields, 0);

static const Field quarantine_fields[] = {
    {FIELD(Quarantine, patch, FIELD_TEXT)},
    {FIELD(Quarantine, tests, FIELD_LIST), .schema = &quarantined_test_schema},
    {0},
};
SCHEMA_DEFINE(Quarantine, quarantine, quarantine_fields, 0);

/* One test's result in one cell. */
typedef struct {
    const Result *cell;
    const Recipe *recipe;
    const TestResult *test;
} CellTest;

char *quarantine_tracker(const char *typed, const char *repository, GError **error)
{
    g_autofree char *bare = pattern_replace("^[\\s<]+|[\\s>]+$", typed, "");
    g_autofree char *number = pattern_capture("^#?(\\d+)$", bare);
    if (number && pattern_match(REPOSITORY_NAME, repository, NULL))
        return g_strdup_printf("%s/%s/issues/%s", github_server(), repository, number);
    char *tracker = pattern_capture(
        "^(https?://[\\w.:-]+/[\\w.-]+/[\\w.-]+/issues/\\d+)/?(?:[?#]\\S*)?$", bare);
    if (!tracker)
        tracker = pattern_capture("^([A-Za-z]\\w*-\\d+)$", bare);
    if (!tracker)
        fail(error, ERROR_USAGE,
             "--tracker takes an issue's URL or number, or an id such as PROJECT-123, not '%s'",
             typed);
    return tracker;
}

typedef struct {
    const Profile *profile;
    const char *tracker;
    GString *patch;

    /* The tests' files come from the user's clone, or else from the commit that was tested. */
    const char *clone;
    Repository *repository;
    Commit *commit;
} Patcher;

static void patcher_clear(Patcher *patcher)
{
    commit_free(patcher->commit);
    g_clear_pointer(&patcher->repository, repository_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Patcher, patcher_clear)

static bool fetch_sources(Patcher *patcher, const Recipe *recipe, GError **error)
{
    const Source *source = recipe->tests.commit ? &recipe->tests : &recipe->source;
    const char *repository = text_or(source->repository, recipe->source.repository);
    if (!repository || !source->commit)
        return fail(error, ERROR_USAGE,
                    "these results name no commit; give your clone with --source");
    patcher->repository = repository_open(repository, NULL, error);
    if (patcher->repository)
        patcher->commit = history_resolve(patcher->repository, source->commit, error);
    return patcher->commit;
}

static bool sources_have(Patcher *patcher, const char *path, bool *has, GError **error)
{
    if (!patcher->clone)
        return repository_has_path(patcher->repository, patcher->commit->tree, path, has, error);
    *has = file_exists_in(patcher->clone, path);
    return true;
}

static char *read_source(Patcher *patcher, const char *path, GError **error)
{
    if (!patcher->clone)
        return repository_read_file(patcher->repository, patcher->commit->tree, path, error);
    g_autofree char *file = path_join(patcher->clone, path);
    return file_read(file, LIMIT_CAPTURE_BYTES, NULL, error);
}

static bool refuse(GError **error, const char *reason)
{
    return fail(error, ERROR_UNANSWERED, "%s", reason);
}

static bool is_of_another_suite(const Profile *profile, const Suite *suite, const char *directory)
{
    ARRAY_EACH (Suite, other, profile->suites)
        if (other != suite && text_equal(other->standalone, directory))
            return true;
    return false;
}

static char *find_file(Patcher *patcher, const Suite *suite, const char *name, GError **error)
{
    g_auto(GStrv) directories = NULL;
    if (suite->standalone)
        strv_add(&directories, suite->standalone);
    else
        STRV_EACH (glob, patcher->profile->test_paths)
            strv_take(&directories, g_path_get_dirname(*glob));
    g_auto(GStrv) found = NULL;
    STRV_EACH (directory, directories) {
        g_autofree char *path = path_join(*directory, name);
        bool exists = false;
        if (!sources_have(patcher, path, &exists, error))
            return NULL;
        if (exists && !is_of_another_suite(patcher->profile, suite, *directory))
            strv_add(&found, path);
    }
    if (!found) {
        fail(error, ERROR_UNANSWERED, "the sources have no test %s; check --source", name);
        return NULL;
    }
    if (found[1]) {
        fail(error, ERROR_UNANSWERED, "it may be %s or %s", found[0], found[1]);
        return NULL;
    }
    return g_strdup(found[0]);
}

static bool choose_features(Patcher *patcher, const Suite *suite, const Fault *fault,
                            FeatureSet *set, GError **error)
{
    *set = FEATURES_OF_SYSTEM;
    if (suite->devices != DEVICES_SYCL || !suite->standalone)
        return true;
    g_autofree char *sign = path_join(suite->standalone, E2E_SPLIT_MODE_FILE);
    bool is_split = false;
    if (!sources_have(patcher, sign, &is_split, error))
        return false;
    if (!is_split)
        *set = FEATURES_OF_DEVICE;
    else if (fault_breaks_build(fault))
        *set = FEATURES_OF_BUILD;
    else
        *set = FEATURES_OF_RUN;
    return true;
}

static char *describe_place(const char *where, const Device *device)
{
    g_autofree char *described = device_describe(device);
    GString *text = g_string_new(where);
    if (described)
        g_string_append_printf(text, " on %s", described);
    if (device->driver)
        g_string_append_printf(text, " with driver %s", device->driver);
    return g_string_free(text, FALSE);
}

typedef enum { IN_CI, HERE } Side;

/* A lit parameter that was not as in CI has a row of its own among the differences. */
static GStrv parameters_of(const CellTest *cell_test, Side side)
{
    GStrv parameters = g_strdupv(cell_test->recipe->lit);
    ARRAY_EACH (Difference, row, cell_test->cell->differences) {
        const char *name = text_after(row->factor, "lit.");
        const char *value = side == IN_CI ? row->ci : row->local;
        if (!name)
            continue;
        map_unset(&parameters, name);
        if (value && !text_equal(value, "unset"))
            map_set(&parameters, name, value);
    }
    return parameters;
}

/* A failure names its device only where that is not the job's. */
static Device *device_in_ci(const CellTest *cell_test)
{
    const Device *of_job = &cell_test->cell->ci_device;
    if (!of_job->backend)
        of_job = &cell_test->recipe->device;
    Device *device = device_copy(&cell_test->test->expected.what.device);
    bool other_backend = device->backend && device->backend != of_job->backend;
    bool other_type = device->type && device->type != of_job->type;
    if (!other_backend && !other_type)
        device_complete(device, of_job);
    return device;
}

static LitSetting *setting_in_ci(FeatureSet set, const CellTest *cell_test)
{
    g_autoptr(Device) device = device_in_ci(cell_test);
    g_auto(GStrv) parameters = parameters_of(cell_test, IN_CI);
    LitSetting *setting = intel_llvm_features(set, cell_test->recipe->os, device, parameters);
    setting->name = describe_place("in CI", device);
    return setting;
}

static LitSetting *setting_of_cell(FeatureSet set, const CellTest *cell_test)
{
    g_auto(GStrv) parameters = parameters_of(cell_test, HERE);
    g_autofree char *factors = strv_join(" ", cell_test->cell->factors);
    g_autofree char *where = g_strdup_printf("in the cell [%s]", factors);
    LitSetting *setting = intel_llvm_features(set, "linux", &cell_test->cell->device, parameters);
    setting->name = describe_place(where, &cell_test->cell->device);
    return setting;
}

static GStrv find_terms(const GPtrArray *cell_tests, FeatureSet set, GError **error)
{
    g_autoptr(GPtrArray) failing = g_ptr_array_new_with_free_func(lit_setting_free);
    g_autoptr(GPtrArray) passing = g_ptr_array_new_with_free_func(lit_setting_free);
    ARRAY_EACH (CellTest, cell_test, cell_tests) {
        g_ptr_array_add(failing, setting_in_ci(set, cell_test));
        if (cell_test->test->verdict == VERDICT_REPRODUCED)
            g_ptr_array_add(failing, setting_of_cell(set, cell_test));
        else if (cell_test->test->verdict == VERDICT_NOT_REPRODUCED)
            g_ptr_array_add(passing, setting_of_cell(set, cell_test));
    }
    LitCondition condition = lit_condition_find(failing, passing);
    if (!condition.terms)
        fail(
            error, ERROR_UNANSWERED,
            "no lit feature separates where it fails (%s) from where it passes (%s); to disable it "
            "in both, leave out the result that passed",
            condition.failing->name, condition.passing->name);
    return condition.terms;
}

static bool was_flaky_in_ci(const CellTest *cell_test)
{
    g_autoptr(TriagedFailure) triaged =
        saved_finding(cell_test->recipe, &cell_test->test->expected, &triaged_failure_schema);
    return triaged && triaged->status == STATUS_FLAKY;
}

/* lit fails a test that is expected to fail when it passes, and also when it hangs. */
static const char *why_unsteady(const CellTest *cell_test)
{
    const TestResult *test = cell_test->test;
    bool fails_here = test->verdict == VERDICT_REPRODUCED;
    if (test->expected.fault.kind == KIND_TIMEOUT ||
        (fails_here && test->observed.fault.kind == KIND_TIMEOUT))
        return "it hangs";
    if (fails_here && test->reproductions + test->other_failures < test->runs)
        return "it fails only now and then";
    if (was_flaky_in_ci(cell_test))
        return "triage found it flaky in CI";
    return NULL;
}

static DirectiveKind choose_directive(const GPtrArray *cell_tests, QuarantinedTest *entry)
{
    gint64 most_failures = 0;
    ARRAY_EACH (CellTest, cell_test, cell_tests) {
        const char *reason = why_unsteady(cell_test);
        if (reason) {
            strv_add(&entry->notes, reason);
            return DIRECTIVE_UNSUPPORTED;
        }
        most_failures = MAX(most_failures, cell_test->test->reproductions);
    }
    if (most_failures < 2)
        strv_add(&entry->notes, "nothing shows that it fails every time, and XFAIL is wrong for a "
                                "flake; --repeat or `cirepro triage` would tell");
    return DIRECTIVE_XFAIL;
}

static bool append_diff(GString *patch, const char *path, const char *before, const char *after,
                        GError **error)
{
    git_patch *diff = NULL;
    git_buf text = {0};
    git_libgit2_init();
    int status = git_patch_from_buffers(&diff, before, strlen(before), path, after, strlen(after),
                                        path, NULL);
    if (status == 0)
        status = git_patch_to_buf(&text, diff);
    if (status == 0) {
        /* That line would give the file a mode, which may not be the one that it has. */
        g_autofree char *plain = pattern_replace("(?m)^index .*\\n", text.ptr, "");
        g_string_append(patch, plain);
    } else {
        fail(error, ERROR_SYSTEM, "cannot make a patch for %s: %s", path,
             git_error_last()->message);
    }
    git_buf_dispose(&text);
    git_patch_free(diff);
    git_libgit2_shutdown();
    return status == 0;
}

static bool patch_file(Patcher *patcher, const Directive *directive, QuarantinedTest *entry,
                       GError **error)
{
    g_autofree char *before = read_source(patcher, entry->path, error);
    if (!before)
        return false;
    g_autofree char *after = lit_directive_add(before, directive, error);
    if (!after)
        return false;
    entry->directive = g_strdup(directive_keywords[directive->kind]);
    entry->condition = strv_join(", ", directive->terms);
    if (!text_equal(before, after))
        return append_diff(patcher->patch, entry->path, before, after, error);
    strv_replace(&entry->notes, g_strdupv(WORDS("its directives cover this already")));
    return true;
}

/* A reason that holds for this test alone is an ERROR_UNANSWERED. */
static bool patch_test(Patcher *patcher, const GPtrArray *cell_tests, QuarantinedTest *entry,
                       GError **error)
{
    const CellTest *first = cell_tests->pdata[0];
    const Failure *failure = &first->test->expected;
    if (failure->fault.kind == KIND_UNEXPECTED_PASS)
        return refuse(error, "it passed where it is marked to fail; narrow its XFAIL instead");
    if (failure->fault.kind == KIND_INFRASTRUCTURE)
        return refuse(error, "CI itself failed, and not the test");
    const Suite *suite = profile_suite(patcher->profile, &failure->what, NULL);
    TestId id = test_id(failure->what.name);
    if (!id.under_lit || !suite || suite->runner != RUNNER_LIT)
        return refuse(error, "only a lit test with a file of its own takes a directive");
    entry->path = find_file(patcher, suite, id.path, error);
    if (!entry->path)
        return false;
    FeatureSet set = FEATURES_OF_SYSTEM;
    if (!choose_features(patcher, suite, &failure->fault, &set, error))
        return false;
    g_auto(GStrv) terms = find_terms(cell_tests, set, error);
    if (!terms)
        return false;
    Directive directive = {choose_directive(cell_tests, entry), terms, patcher->tracker};
    return patch_file(patcher, &directive, entry, error);
}

static GPtrArray *read_recipes(const Comparison *results, GError **error)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new_with_free_func(recipe_free);
    ARRAY_EACH (Result, cell, results->cells) {
        const char *text = text_or(cell->recipe_as_run, text_or(cell->recipe, ""));
        Recipe *recipe = yaml_parse(&recipe_schema, text, strlen(text), "a result's recipe", error);
        if (!recipe)
            return NULL;
        g_ptr_array_add(recipes, recipe);
    }
    return g_steal_pointer(&recipes);
}

/* All the failures of one test go into one directive, whichever job or device they are from. */
static GPtrArray *results_of_test(const Comparison *results, const GPtrArray *recipes,
                                  const char *name)
{
    GPtrArray *cell_tests = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < results->cells->len; i++) {
        const Result *cell = results->cells->pdata[i];
        ARRAY_EACH (TestResult, test, cell->tests) {
            CellTest cell_test = {cell, recipes->pdata[i], test};
            if (text_equal(wording_test_name(test), name))
                g_ptr_array_add(cell_tests, g_memdup2(&cell_test, sizeof cell_test));
        }
    }
    return cell_tests;
}

static GStrv names_of_tests(const Comparison *results)
{
    GStrv names = NULL;
    ARRAY_EACH (Result, cell, results->cells)
        ARRAY_EACH (TestResult, test, cell->tests)
            strv_add_once(&names, wording_test_name(test));
    return names;
}

Quarantine *quarantine_make(const Comparison *results, const char *tracker, const char *clone,
                            GError **error)
{
    g_autoptr(GPtrArray) recipes = read_recipes(results, error);
    if (!recipes)
        return NULL;
    const Recipe *first = recipes->pdata[0];
    g_autoptr(Profile) profile = profile_load(first->profile, error);
    if (!profile)
        return NULL;
    g_autoptr(GString) patch = g_string_new(NULL);
    g_auto(Patcher) patcher = {profile, tracker, patch, clone};
    if (!clone && !fetch_sources(&patcher, first, error))
        return NULL;
    g_autoptr(Quarantine) quarantine = quarantine_new();
    g_auto(GStrv) names = names_of_tests(results);
    STRV_EACH (name, names) {
        g_autoptr(GPtrArray) cell_tests = results_of_test(results, recipes, *name);
        QuarantinedTest *entry = quarantined_test_new();
        entry->test = g_strdup(*name);
        g_ptr_array_add(quarantine->tests, entry);
        g_autoptr(GError) problem = NULL;
        if (patch_test(&patcher, cell_tests, entry, &problem))
            continue;
        if (!error_is(problem, ERROR_UNANSWERED)) {
            fail_with(error, &problem);
            return NULL;
        }
        entry->refusal = g_strdup(problem->message);
    }
    quarantine->patch = g_strdup(patch->str);
    return g_steal_pointer(&quarantine);
}
