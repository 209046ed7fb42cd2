/* `matrix` replays a recipe in many cells. Each cell runs as the hidden command `cell`.
 * `compare` shows results that were made anywhere in the same way. */
#include "study/matrix.h"

#include "base/ui.h"
#include "base/yaml.h"
#include "cli/deliver.h"

/* The options add to the file, or replace what it says. */
static Matrix *matrix_from(const Options *options, GError **error)
{
    g_autoptr(Matrix) matrix = options->matrix_file
                                   ? yaml_load(&matrix_schema, options->matrix_file, error)
                                   : matrix_new();
    if (!matrix)
        return NULL;
    STRV_EACH (axis, options->vary)
        if (!matrix_add_axis(matrix, *axis, error))
            return NULL;
    STRV_EACH (list, options->hosts) {
        g_auto(GStrv) hosts = g_strsplit(*list, ",", -1);
        strv_extend(&matrix->hosts, hosts);
    }
    matrix->slurm |= options->slurm;
    if (options->partition)
        text_set(&matrix->partition, options->partition);
    if (options->constraint)
        text_set(&matrix->constraint, options->constraint);
    if (options->gres)
        text_set(&matrix->gres, options->gres);
    if (options->remote_cirepro)
        text_set(&matrix->remote_cirepro, options->remote_cirepro);
    if (options->max_jobs)
        matrix->max_jobs = options->max_jobs;
    return g_steal_pointer(&matrix);
}

static int show_plans(const Options *options, const Matrix *matrix, const Recipe *recipe,
                      GError **error)
{
    g_autoptr(GPtrArray) cells = matrix_cells(matrix, recipe, &options->overrides, error);
    if (!cells)
        return FAILED;
    g_autoptr(GString) all = g_string_new(NULL);
    ARRAY_EACH (Cell, cell, cells) {
        g_autofree char *factors = g_strdelimit(strv_join(" ", cell->factors), "\r\n", ' ');
        g_autofree char *plan = replay_plan(recipe, &cell->overrides, error);
        if (!plan)
            return FAILED;
        g_string_append_printf(all, "# cell: %s\n%s\n", *factors ? factors : "each device", plan);
    }
    return deliver_plan(options, g_strdup(all->str));
}

/* A matrix can take hours, so it is kept even when the user asked for no file. */
static bool save_among_results(const Comparison *comparison, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *name = g_date_time_format(now, "%Y%m%dT%H%M%S-matrix-%f.json");
    g_autofree char *path = state_path("results", name);
    if (!schema_save_json(&comparison_schema, comparison, path, error))
        return false;
    ui_note("saved %s", path);
    return true;
}

int command_matrix(const Options *options, GError **error)
{
    const Recipe *recipe = options->recipe;
    g_autoptr(Matrix) matrix = matrix_from(options, error);
    if (!matrix)
        return FAILED;
    if (options->dry_run)
        return show_plans(options, matrix, recipe, error);
    g_autoptr(Comparison) comparison = matrix_run(matrix, recipe, &options->overrides, error);
    if (!comparison || !save_among_results(comparison, error))
        return FAILED;
    if (deliver_is_of_ci_code(options))
        saved_findings_keep_matrix(recipe, comparison);
    return deliver_comparison(options, comparison, error);
}

int command_compare(const Options *options, GError **error)
{
    g_autoptr(Comparison) comparison = comparison_load(options->arguments, error);
    if (!comparison)
        return FAILED;
    return deliver_comparison(options, comparison, error);
}

int command_cell(G_GNUC_UNUSED const Options *options, GError **error)
{
    return launch_serve(error) ? 0 : FAILED;
}
