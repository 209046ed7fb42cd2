#include "study/cell.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"

static const Field place_fields[] = {
    {FIELD(Place, host, FIELD_TEXT)},
    {FIELD(Place, slurm, FIELD_BOOL)},
    {FIELD(Place, partition, FIELD_TEXT)},
    {FIELD(Place, constraint, FIELD_TEXT)},
    {FIELD(Place, gres, FIELD_TEXT)},
    {FIELD(Place, program, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Place, place, place_fields, 0);

static const Field cell_fields[] = {
    {FIELD(Cell, recipe, FIELD_TEXT), .required = true},
    {FIELD(Cell, overrides, FIELD_OBJECT), .schema = &overrides_schema},
    {FIELD(Cell, place, FIELD_OBJECT), .schema = &place_schema},
    {FIELD(Cell, factors, FIELD_MAP)},
    {0},
};
SCHEMA_DEFINE(Cell, cell, cell_fields, 1);

Recipe *cell_recipe(const Cell *cell, GError **error)
{
    return yaml_parse(&recipe_schema, cell->recipe, strlen(cell->recipe), "the recipe", error);
}

char *cell_program_text(const Place *place, const char *usual)
{
    const char *program = text_or(place->program, usual);
    /* Only the shell there knows the home directory, so a leading ~/ or ~user/ stays unquoted. */
    g_autofree char *home = pattern_capture("^(~[\\w.-]*/).", program);
    if (!home)
        return shell_quote(program);
    g_autofree char *rest = shell_quote(program + strlen(home));
    return g_strconcat(home, rest, NULL);
}
