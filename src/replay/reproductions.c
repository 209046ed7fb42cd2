#include "replay/reproductions.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "exec/environment.h"
#include "recipe/factor.h"

#include <glib/gstdio.h>

static const Field reproduction_fields[] = {
    {FIELD(Reproduction, test, FIELD_TEXT)},
    {FIELD(Reproduction, signature, FIELD_TEXT)},
    {FIELD(Reproduction, device, FIELD_TEXT)},
    {FIELD(Reproduction, build, FIELD_TEXT)},
    {FIELD(Reproduction, rung, FIELD_ENUM), FIELD_NAMES(rung_names)},
    {FIELD(Reproduction, overlay_base, FIELD_TEXT)},
    {FIELD(Reproduction, changed, FIELD_BOOL)},
    {FIELD(Reproduction, untrusted, FIELD_BOOL)},
    {FIELD(Reproduction, needs_sandbox, FIELD_BOOL)},
    {FIELD(Reproduction, users_trees, FIELD_WORDS)},
    {FIELD(Reproduction, other_compiler, FIELD_TEXT)},
    {FIELD(Reproduction, runs, FIELD_COUNT)},
    {FIELD(Reproduction, reproductions, FIELD_COUNT)},
    {FIELD(Reproduction, place, FIELD_TEXT)},
    {FIELD(Reproduction, doubts, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(Reproduction, reproduction, reproduction_fields, 0);

/* A job has a directory, with one such file for each set of overrides. */
typedef struct {
    GPtrArray *tests;
} Sheet;
SCHEMA_DECLARE(Sheet, sheet)
static const Field sheet_fields[] = {
    {FIELD(Sheet, tests, FIELD_LIST), .schema = &reproduction_schema},
    {0},
};
SCHEMA_DEFINE(Sheet, sheet, sheet_fields, 1);

struct Reproductions {
    Sheet *own; /* under the overrides that were loaded */
    Sheet *all;
    bool for_users_build;
};

char *machine_fingerprint(const Overrides *overrides)
{
    g_auto(GStrv) facts = environment_of_host();

    g_autofree char *compiler = process_find_program(text_or(overrides->compiler, "c++"), NULL);
    /* Installing any library rewrites the loader's cache. */
    STRV_EACH (path, WORDS("/etc/ld.so.cache", compiler)) {
        GStatBuf status = {0};
        g_stat(*path, &status);
        strv_addf(&facts, "%s %lld", *path, (long long)status.st_mtime);
    }
    strv_extend(&facts, WORDS(g_get_host_name(), VERSION));
    g_autofree char *text = strv_join("\n", facts);
    return text_digest(text);
}

/* Which of its tests are asked for, and how often, does not make it another job. */
static char *directory_of(const Recipe *recipe)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(Recipe) blank = recipe_new();
    Recipe job = *recipe;
    job.failures = none;
    job.order = blank->order;
    job.origin = NULL;
    job.doubts = NULL;
    job.repeat = 0;
    g_autofree char *text = recipe_dump(&job);
    g_autofree char *digest = text_digest(text);
    return cache_path("reproductions", digest);
}

static char *name_of_sheet(const Overrides *overrides)
{
    Overrides conditions = *overrides;
    conditions.source = conditions.rev = conditions.patch = conditions.build = NULL;
    conditions.working_tree = conditions.exact = false;
    conditions.from = FROM_ANY;
    conditions.rung = RUNG_UNSET;
    g_auto(GStrv) words = factors_spell(&conditions);
    strv_addf(&words, "%" G_GINT64_FORMAT, overrides->stress);
    strv_take(&words, machine_fingerprint(overrides));
    g_autofree char *text = strv_join("\n", words);
    return text_digest(text);
}

static Sheet *sheet_load(const char *directory, const char *name)
{
    g_autofree char *path = path_join(directory, name);
    Sheet *sheet = schema_load_json(&sheet_schema, path, NULL);
    return sheet ? sheet : sheet_new();
}

Reproductions *reproductions_load(const Recipe *recipe, const Overrides *overrides)
{
    g_autofree char *directory = directory_of(recipe);
    g_autofree char *own = name_of_sheet(overrides);
    Reproductions *known = g_new(Reproductions, 1);
    *known = (Reproductions){sheet_load(directory, own), sheet_new(), overrides->build != NULL};
    g_auto(GStrv) names = directory_list(directory);
    STRV_EACH (name, names) {
        g_autoptr(Sheet) sheet = sheet_load(directory, *name);
        while (sheet->tests->len)
            g_ptr_array_add(known->all->tests, g_ptr_array_steal_index_fast(sheet->tests, 0));
    }
    return known;
}

void reproductions_free(Reproductions *known)
{
    sheet_free(known->own);
    sheet_free(known->all);
    g_free(known);
}

static char *identify(const Test *test)
{
    g_autofree char *arguments = strv_join(" ", test->arguments);
    g_autofree char *device = device_describe(&test->device);
    return g_strjoin("\n", text_or(test->name, ""), text_or(test->test_case, ""),
                     text_or(test->program, ""), arguments, text_or(device, ""), NULL);
}

/* An overlay's base counts only where its compiler may hide the failure. Otherwise each commit has
 * a base of its own, and the parts that were built here make two overlays alike. */
static char *kind_of_build(const Result *result)
{
    g_auto(GStrv) words = g_strdupv(result->overlay.parts);
    if (!result->overlay.parts || result->overlay.other_compiler)
        strv_add(&words, text_or(result_local_value(result, ROW_TOOLCHAIN), ""));
    const Row rows[] = {ROW_COMPILER, ROW_OPTIONS, ROW_WERROR, ROW_IMAGE, ROW_BINARIES};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        strv_add(&words, text_or(result_local_value(result, rows[i]), ""));
    strv_add(&words, text_or(result->sandbox, "none"));
    return strv_join("\n", words);
}

static const char *other_compiler_of(const Result *result)
{
    return result_differs(result, ROW_COMPILER) ? result_local_value(result, ROW_COMPILER) : NULL;
}

static Reproduction *conditions_of(const Result *result, const TestResult *test)
{
    Reproduction *conditions = reproduction_new();
    conditions->test = identify(&test->expected.what);
    conditions->signature = g_strdup(test->expected.fault.signature);
    conditions->device = g_strdup(test->device);
    conditions->build = kind_of_build(result);
    conditions->rung = MAX(result->rung, RUNG_TEST);

    return conditions;
}

static Reproduction *find_alike(const Sheet *sheet, const Reproduction *wanted)
{
    ARRAY_EACH (Reproduction, seen, sheet->tests)
        if (text_equal(seen->test, wanted->test) && seen->changed == wanted->changed &&
            seen->untrusted == wanted->untrusted && seen->rung == wanted->rung &&
            text_equal(seen->signature, wanted->signature) &&
            text_equal(seen->device, wanted->device) && text_equal(seen->build, wanted->build))
            return seen;
    return NULL;
}

static void add_runs(Sheet *sheet, const Overrides *overrides, const Result *result,
                     const TestResult *test)
{
    g_autoptr(Reproduction) conditions = conditions_of(result, test);
    conditions->changed = result->changed;
    conditions->untrusted = result->changed && result->sandbox;
    Reproduction *seen = find_alike(sheet, conditions);
    if (!seen) {
        seen = g_steal_pointer(&conditions);
        g_ptr_array_add(sheet->tests, seen);
    }
    seen->needs_sandbox |= result->sandbox && !overrides->mode.confined;
    seen->runs += test->runs + test->doubted_passes;
    seen->reproductions += test->reproductions;
    if (!test->reproductions)
        return;
    if (overrides->build)
        strv_add_once(&seen->users_trees, result->tree);
    text_set(&seen->other_compiler, other_compiler_of(result));
    text_set(&seen->overlay_base, result->overlay.base);
    text_set(&seen->place, test->observed.fault.place);
    strv_extend_once(&seen->doubts, test->doubts);
}

void reproductions_remember(const Recipe *recipe, const Overrides *overrides, const Result *result)
{
    g_autofree char *directory = directory_of(recipe);
    g_autofree char *name = name_of_sheet(overrides);
    g_autoptr(Lock) turn = lock_take(directory, LOCK_EXCLUSIVE, NULL);
    g_autoptr(Sheet) sheet = sheet_load(directory, name);
    ARRAY_EACH (TestResult, test, result->tests)
        if (test->reproductions || (!result->changed && test->runs + test->doubted_passes))
            add_runs(sheet, overrides, result, test);
    g_autofree char *path = path_join(directory, name);
    if (turn && sheet->tests->len)
        schema_save_json(&sheet_schema, sheet, path, NULL);
}

void reproductions_lift_doubts(const Reproductions *known, Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        if (!test->doubted_passes && !test->other_failures)
            continue;
        g_autofree char *name = identify(&test->expected.what);
        ARRAY_EACH (Reproduction, seen, known->all->tests)
            if (text_equal(seen->test, name) && (!seen->untrusted || result->sandbox))
                test_result_weigh_doubts(test, seen->doubts);
    }
    result_conclude(result);
}

const Reproduction *reproductions_find(const Reproductions *known, const Result *result,
                                       const TestResult *test)
{
    g_autoptr(Reproduction) conditions = conditions_of(result, test);
    const Reproduction *seen = find_alike(known->own, conditions);
    return seen && seen->reproductions ? seen : NULL;
}

static bool shows_failure(const Reproduction *seen, const char *name, const Fault *fault)
{
    return seen->reproductions && !seen->changed && text_equal(seen->test, name) &&
           text_equal(seen->signature, fault->signature);
}

/* Of two that are as rare, the lower rung is the cheaper to try. */
static const Reproduction *rarer_of(const Reproduction *rarest, const Reproduction *seen)
{
    if (!rarest)
        return seen;
    gint64 lead = rarest->reproductions * seen->runs - seen->reproductions * rarest->runs;
    return lead > 0 || (lead == 0 && seen->rung <= rarest->rung) ? seen : rarest;
}

static bool shows_in_users_build(const Reproduction *seen, const char *name, const Fault *fault)
{
    return seen->users_trees && text_equal(seen->test, name) &&
           text_equal(seen->signature, fault->signature);
}

const Reproduction *reproductions_find_for_users_build(const Reproductions *known,
                                                       const Result *result, const TestResult *test)
{
    g_autoptr(Reproduction) here = conditions_of(result, test);
    const Fault *fault = &test->expected.fault;
    const Reproduction *in_that_build = NULL;
    const Reproduction *in_ours = NULL;
    ARRAY_EACH (Reproduction, seen, known->own->tests) {
        if (!text_equal(seen->device, here->device) || seen->rung == RUNG_STEPS)
            continue;
        if (shows_in_users_build(seen, here->test, fault) && text_equal(seen->build, here->build)) {
            if (strv_has(seen->users_trees, result->tree))
                return seen;
            in_that_build = rarer_of(in_that_build, seen);
        } else if (!seen->users_trees && shows_failure(seen, here->test, fault) &&
                   text_equal(seen->other_compiler, other_compiler_of(result))) {
            in_ours = rarer_of(in_ours, seen);
        }
    }
    return in_that_build || result_differs(result, ROW_OPTIONS) ? in_that_build : in_ours;
}

const Reproduction *reproductions_guess(const Reproductions *known, const Failure *failure)
{
    g_autofree char *name = identify(&failure->what);
    const Reproduction *rarest = NULL;
    ARRAY_EACH (Reproduction, seen, known->own->tests) {
        bool counts = seen->users_trees ? known->for_users_build &&
                                              shows_in_users_build(seen, name, &failure->fault)
                                        : shows_failure(seen, name, &failure->fault);
        if (counts && !(known->for_users_build && seen->rung == RUNG_STEPS))
            rarest = rarer_of(rarest, seen);
    }
    return rarest;
}

Rung reproductions_rung(const Reproductions *known, const Failure *failure)
{
    g_autofree char *name = identify(&failure->what);
    Rung lowest = RUNG_UNSET;
    ARRAY_EACH (Reproduction, seen, known->all->tests)
        if (shows_failure(seen, name, &failure->fault) && (!lowest || seen->rung < lowest))
            lowest = seen->rung;
    return lowest;
}

bool reproductions_on_base(const Reproductions *known, const Result *result, const TestResult *test)
{
    g_autofree char *name = identify(&test->expected.what);
    ARRAY_EACH (Reproduction, seen, known->all->tests)
        if (shows_failure(seen, name, &test->expected.fault) &&
            text_equal(seen->overlay_base, result->overlay.base))
            return true;
    return false;
}
