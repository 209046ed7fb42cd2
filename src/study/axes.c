/* This file turns a matrix's axes into its cells. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "recipe/factor.h"
#include "study/matrix.h"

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
    CellHost *place = &cell->place;
    if (map_get(cell->factors, factor))
        return fail(error, ERROR_USAGE, "%s is varied twice; give all its values at once", factor);
    if (!*value && !text_after(factor, "env."))
        return fail(error, ERROR_USAGE, "one of the values of %s is empty", factor);
    map_set(&cell->factors, factor, value);
    if (text_equal(factor, "host"))
        text_set(&place->host, text_equal(value, "local") ? NULL : value);
    else if (text_equal(factor, "slurm.partition"))
        text_set(&place->partition, value);
    else if (text_equal(factor, "slurm.constraint"))
        text_set(&place->constraint, value);
    else if (text_equal(factor, "slurm.gres"))
        text_set(&place->gres, value);
    else
        return factor_vary(factor, value, &cell->overrides, error);
    place->slurm |= text_after(factor, "slurm.") != NULL;
    if (place->host && place->slurm)
        return fail(error, ERROR_USAGE, "a cell cannot go both to a host and to Slurm");
    if (place->host && (cell->overrides.patch || cell->overrides.working_tree))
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
                 .place = {NULL, slurm, matrix->partition, matrix->constraint, matrix->gres,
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
