#include "study/matrix.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "recipe/factor.h"
#include "toolchain/cost.h"

#define DEFAULT_REMOTE_JOBS 8

static const Field axis_fields[] = {
    {FIELD(Axis, factor, FIELD_TEXT), .required = true},
    {FIELD(Axis, values, FIELD_WORDS), .required = true},
    {0},
};
SCHEMA_DEFINE(Axis, axis, axis_fields, 0);

static const Field matrix_fields[] = {
    {FIELD(Matrix, vary, FIELD_LIST), .schema = &axis_schema},
    {FIELD(Matrix, hosts, FIELD_WORDS)},
    {FIELD(Matrix, slurm, FIELD_BOOL)},
    {FIELD(Matrix, partition, FIELD_TEXT)},
    {FIELD(Matrix, constraint, FIELD_TEXT)},
    {FIELD(Matrix, gres, FIELD_TEXT)},
    {FIELD(Matrix, remote_cirepro, FIELD_TEXT)},
    {FIELD(Matrix, max_jobs, FIELD_COUNT)},
    {0},
};
SCHEMA_DEFINE(Matrix, matrix, matrix_fields, 1);

bool matrix_add_axis(Matrix *matrix, const char *text, GError **error)
{
    if (!pattern_match("^[^=]+=.", text, NULL))
        return fail(error, ERROR_USAGE,
                    "--vary takes FACTOR=A,B, such as compiler=gcc,clang; not '%s'", text);
    g_autofree char *marked = pattern_replace("(?<!\\\\),", entry_value(text), "\n");
    g_autofree char *plain = text_replace(marked, "\\,", ",");
    Axis *axis = axis_new();
    axis->factor = entry_name(text);
    axis->values = g_strsplit(plain, "\n", -1);
    for (char **value = axis->values; *value; value++)
        g_strstrip(*value);
    g_ptr_array_add(matrix->vary, axis);
    return true;
}

static bool set_factor(Cell *cell, const char *factor, const char *value, GError **error)
{
    CellHost *machine = &cell->machine;
    if (map_get(cell->factors, factor))
        return fail(error, ERROR_USAGE, "%s is varied twice; give all its values at once", factor);
    if (!*value && !text_after(factor, "env."))
        return fail(error, ERROR_USAGE, "one of the values of %s is empty", factor);
    map_set(&cell->factors, factor, value);
    if (text_equal(factor, "host"))
        text_set(&machine->host, text_equal(value, "local") ? NULL : value);
    else if (text_equal(factor, "slurm.partition"))
        text_set(&machine->partition, value);
    else if (text_equal(factor, "slurm.constraint"))
        text_set(&machine->constraint, value);
    else if (text_equal(factor, "slurm.gres"))
        text_set(&machine->gres, value);
    else
        return factor_vary(factor, value, &cell->overrides, error);
    machine->slurm |= text_after(factor, "slurm.") != NULL;
    if (machine->host && machine->slurm)
        return fail(error, ERROR_USAGE, "a cell cannot go both to a host and to Slurm");
    if (machine->host && (cell->overrides.patch || cell->overrides.working_tree))
        return fail(
            error, ERROR_USAGE,
            "another host has neither your patch nor your working tree; push a commit and give it with --rev");
    return true;
}

static bool cross(GPtrArray **cells, const char *factor, char *const *values, GError **error)
{
    g_autoptr(GPtrArray) before = *cells;
    *cells = g_ptr_array_new_with_free_func(cell_free);
    if (!strv_count(values))
        return fail(error, ERROR_USAGE, "%s has no values", factor);
    if ((guint64)before->len * strv_count(values) > LIMIT_CELLS)
        return fail(error, ERROR_LIMIT, "this matrix passes the limit of %d cells", LIMIT_CELLS);
    ARRAY_EACH (Cell, base, before) {
        STRV_EACH (value, values) {
            Cell *cell = cell_copy(base);
            g_ptr_array_add(*cells, cell);
            if (!set_factor(cell, factor, *value, error))
                return false;
        }
    }
    return true;
}

GPtrArray *matrix_cells(const Matrix *matrix, const Recipe *recipe, const Overrides *overrides,
                        GError **error)
{
    g_autofree char *text = recipe_dump(recipe);
    bool slurm = matrix->slurm || matrix->partition || matrix->constraint || matrix->gres;
    Cell base = {.recipe = text,
                 .overrides = *overrides,
                 .machine = {NULL, slurm, matrix->partition, matrix->constraint, matrix->gres,
                             matrix->remote_cirepro}};
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(cell_free);
    g_ptr_array_add(cells, cell_copy(&base));
    if (matrix->hosts && !cross(&cells, "host", matrix->hosts, error))
        return NULL;
    ARRAY_EACH (Axis, axis, matrix->vary)
        if (!cross(&cells, axis->factor, axis->values, error))
            return NULL;
    return g_steal_pointer(&cells);
}

typedef struct {
    const Recipe *recipe;
    char *directory; /* holds the results of finished cells */
    guint max_jobs;
    guint lost; /* cells that ended without a result */
} Schedule;

static char *stem_of(const Schedule *schedule, const Cell *cell)
{
    g_autofree char *request = schema_dump_json(&cell_schema, cell);
    g_autofree char *digest = text_digest(request);
    return path_join(schedule->directory, digest);
}

static Result *recall(const Schedule *schedule, const Cell *cell)
{
    g_autofree char *stem = stem_of(schedule, cell);
    g_autofree char *path = g_strconcat(stem, ".json", NULL);
    return schema_load_json(&result_schema, path, NULL);
}

static void announce(const Cell *cell, const Result *result, const GError *trouble)
{
    if (cell->overrides.mode.survey)
        return;
    g_autofree char *factors = strv_join(" ", cell->factors);
    if (trouble)
        ui_note("%s: %s: %s", factors, verdict_names[result->verdict], trouble->message);
    else
        ui_note("%s: %s", factors, verdict_names[result->verdict]);
}

/* Takes over the result. Without one, the trouble says why. */
static Result *finish(Schedule *schedule, const Cell *cell, Result *collected,
                      const GError *trouble, GError **error)
{
    g_autofree char *stem = stem_of(schedule, cell);
    g_autoptr(Result) result = collected;
    if (!result) {
        result = result_unanswered(schedule->recipe, trouble->message);
        text_set(&result->host, cell->machine.host);
        schedule->lost++;
    }
    strv_replace(&result->factors, g_strdupv(cell->factors));
    announce(cell, result, trouble);

    /* A lost cell is not kept, so that the same command runs it again. */
    g_autofree char *path = g_strconcat(stem, ".json", NULL);
    if (!trouble && !schema_save_json(&result_schema, result, path, error))
        return NULL;
    return g_steal_pointer(&result);
}

static bool start(const Schedule *schedule, const Cell *cell, GPtrArray *running, GError **error)
{
    g_autofree char *stem = stem_of(schedule, cell);
    Process *process = launch_start(cell, stem, error);
    if (process)
        g_ptr_array_add(running, process);
    return process;
}

/* A cell that came to a long build has left the question to us. It starts again, with no *result.
 */
static bool collect(Schedule *schedule, const Process *ended, GPtrArray *running, Result **result,
                    GError **error)
{
    const Cell *cell = ended->data;
    g_autofree char *stem = stem_of(schedule, cell);
    g_autoptr(GError) trouble = NULL;
    Result *collected = launch_collect(cell, stem, ended, &trouble);
    if (error_is(trouble, ERROR_COSTLY))
        return cost_ask_for_all(&cell->overrides, trouble->message, error) &&
               start(schedule, cell, running, error);
    *result = finish(schedule, cell, collected, trouble, error);
    return *result;
}

/* Starts the cells from *next on that have no result yet, as far as there is room. Each then waits
 * for its device and its build by itself. */
static bool start_more(const Schedule *schedule, const GPtrArray *cells, const GPtrArray *results,
                       guint *next, GPtrArray *running, GError **error)
{
    for (; *next < cells->len && running->len < schedule->max_jobs; ++*next)
        if (!results->pdata[*next] && !start(schedule, cells->pdata[*next], running, error))
            return false;
    return true;
}

/* The Results, in the cells' order. */
static GPtrArray *run_cells(Schedule *schedule, GPtrArray *cells, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(result_free);
    guint done = 0;
    ARRAY_EACH (Cell, cell, cells) {
        Result *earlier = recall(schedule, cell);
        g_ptr_array_add(results, earlier);
        if (earlier)
            done++;
    }
    if (done && !((Cell *)cells->pdata[0])->overrides.mode.survey)
        ui_note("resuming: %u of %u cells were finished earlier", done, cells->len);

    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    for (guint next = 0; done < cells->len;) {
        if (!start_more(schedule, cells, results, &next, running, error))
            return NULL;
        ui_progress("cells", done, cells->len);
        g_autoptr(Process) ended = process_wait_any(running, error);
        ui_progress_end();
        guint index = 0;
        if (!ended || !g_ptr_array_find(cells, ended->data, &index))
            return NULL;
        if (!collect(schedule, ended, running, (Result **)&results->pdata[index], error))
            return NULL;
        done += results->pdata[index] != NULL;
    }
    return g_steal_pointer(&results);
}

static bool varies_only_hosts(const Matrix *matrix)
{
    ARRAY_EACH (Axis, axis, matrix->vary)
        if (!text_equal(axis->factor, "host") && !text_after(axis->factor, "slurm."))
            return false;
    return true;
}

/* Only the host itself can list its devices: SYCL's come from the toolchain there. */
static GPtrArray *run_on_every_device(Schedule *schedule, GPtrArray *planned, GError **error)
{
    ui_note("getting the build ready, and listing devices");
    ARRAY_EACH (Cell, cell, planned)
        cell->overrides.mode.survey = true;
    g_autoptr(GPtrArray) surveys = run_cells(schedule, planned, error);
    if (!surveys)
        return NULL;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(cell_free);
    for (guint i = 0; i < planned->len; i++) {
        Cell *cell = planned->pdata[i];
        char *const *devices = ((Result *)surveys->pdata[i])->devices;
        cell->overrides.mode.survey = false;
        if (!devices)
            g_ptr_array_add(cells, cell_copy(cell)); /* Its own run will say why. */
        STRV_EACH (device, devices) {
            Cell *on_device = cell_copy(cell);
            text_set(&on_device->overrides.device, *device);
            map_set(&on_device->factors, "device", *device);
            g_ptr_array_add(cells, on_device);
        }
    }
    schedule->lost = 0;
    return run_cells(schedule, cells, error);
}

/* Nobody can be asked from inside a cell, so each revision is consented to now. */
static bool consent(const Recipe *recipe, const GPtrArray *cells, GError **error)
{
    g_auto(GStrv) asked = NULL;
    ARRAY_EACH (Cell, cell, cells) {
        const char *rev = text_or(cell->overrides.rev, "");
        if (!strv_has(asked, rev) && !replay_consent(recipe, &cell->overrides, error))
            return false;
        strv_add_once(&asked, rev);
        cell->overrides.yes = true;
    }
    return true;
}

/* Of the cells on this machine, those that differ only in how they run share a build. */
static guint count_builds(const GPtrArray *cells)
{
    g_auto(GStrv) builds = NULL;
    ARRAY_EACH (Cell, cell, cells) {
        g_autoptr(GString) build = g_string_new(NULL);
        STRV_EACH (entry, cell->factors) {
            g_autofree char *name = entry_name(*entry);
            const Factor *factor = factor_named(name);
            if (strv_has(WORDS("rev", "toolchain"), name) || (factor && factor->rebuilds))
                g_string_append_printf(build, "%s\n", *entry);
        }
        if (!cell->machine.host && !cell->machine.slurm)
            strv_add_once(&builds, build->str);
    }
    return strv_count(builds);
}

/* What a cell's options mean today. A branch moves, and a toolchain is rebuilt where it is.
 * What only another machine can see may have changed, so it never means the same twice. */
static char *meaning_of(const Recipe *recipe, const Cell *cell)
{
    const Overrides *overrides = &cell->overrides;
    bool has_directories = overrides->toolchain || overrides->driver || overrides->source;
    bool names_code = overrides_name_a_tree(overrides);
    if ((cell->machine.host &&
         (overrides->toolchain || overrides->driver || (names_code && has_directories))) ||
        overrides->from == FROM_NIGHTLY)
        return g_uuid_string_random();
    g_autofree char *tools = trial_state_of_tools(overrides, NULL);
    if (!names_code)
        return g_steal_pointer(&tools);
    g_autoptr(Sources) sources = sources_of(recipe, overrides, NULL);
    if (!sources)
        return g_uuid_string_random();
    return g_strconcat(tools, " ", sources->source.id, NULL);
}

static char *state_directory(const Recipe *recipe, const GPtrArray *cells)
{
    g_autoptr(GString) all = g_string_new(NULL);
    ARRAY_EACH (Cell, cell, cells) {
        g_autofree char *request = schema_dump_json(&cell_schema, cell);
        g_autofree char *meaning = meaning_of(recipe, cell);
        g_string_append_printf(all, "%s%s", request, meaning);
    }
    g_autofree char *digest = text_digest(all->str);
    return state_path("matrices", digest);
}

static guint most_jobs(const Matrix *matrix, const GPtrArray *cells)
{
    if (matrix->max_jobs)
        return (guint)MIN(matrix->max_jobs, LIMIT_CELLS);
    const CellHost *last = &((Cell *)cells->pdata[cells->len - 1])->machine;
    if (last->host || last->slurm)
        return DEFAULT_REMOTE_JOBS;
    return MAX(g_get_num_processors(), 2);
}

Comparison *matrix_run(const Matrix *matrix, const Recipe *recipe, const Overrides *overrides,
                       GError **error)
{
    g_autoptr(GPtrArray) planned = matrix_cells(matrix, recipe, overrides, error);
    if (!planned || !consent(recipe, planned, error))
        return NULL;
    g_autofree char *directory = state_directory(recipe, planned);
    g_autoptr(Lock) lock = lock_take(directory, LOCK_EXCLUSIVE, error);
    if (!lock || !directory_make(directory, error))
        return NULL;

    cost_expect_builds(count_builds(planned));
    Schedule schedule = {recipe, directory, most_jobs(matrix, planned)};
    GPtrArray *results = NULL;
    if (varies_only_hosts(matrix) && !overrides->device)
        results = run_on_every_device(&schedule, planned, error);
    else
        results = run_cells(&schedule, planned, error);
    if (!results) {
        ui_note("finished cells are kept; the same command resumes");
        return NULL;
    }
    Comparison *comparison = comparison_new();
    g_ptr_array_extend_and_steal(comparison->cells, results);
    if (schedule.lost)
        strv_addf(&comparison->warnings,
                  "%u cell%s gave no result; the same command runs only those again", schedule.lost,
                  text_plural(schedule.lost));
    else
        tree_remove(directory, NULL);
    comparison_lift_doubts(comparison);
    comparison_conclude(comparison);
    return comparison;
}
