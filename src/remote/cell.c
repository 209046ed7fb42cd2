#include "remote/cell.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"

static const Field cell_host_fields[] = {
    {FIELD(CellHost, host, FIELD_TEXT)},
    {FIELD(CellHost, slurm, FIELD_BOOL)},
    {FIELD(CellHost, partition, FIELD_TEXT)},
    {FIELD(CellHost, constraint, FIELD_TEXT)},
    {FIELD(CellHost, gres, FIELD_TEXT)},
    {FIELD(CellHost, program, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(CellHost, cell_host, cell_host_fields, 0);

static const Field cell_fields[] = {
    {FIELD(Cell, recipe, FIELD_TEXT), .required = true},
    {FIELD(Cell, overrides, FIELD_OBJECT), .schema = &overrides_schema},
    {"place", FIELD_OBJECT, offsetof(Cell, machine), .schema = &cell_host_schema},
    {FIELD(Cell, factors, FIELD_MAP)},
    {0},
};
SCHEMA_DEFINE(Cell, cell, cell_fields, 1);

Recipe *cell_recipe(const Cell *cell, GError **error)
{
    return yaml_parse(&recipe_schema, cell->recipe, strlen(cell->recipe), "the recipe", error);
}

char *cell_program_text(const CellHost *machine, const char *usual)
{
    const char *program = text_or(machine->program, usual);
    /* Only the shell there knows the home directory, so a leading ~/ or ~user/ stays unquoted. */
    g_autofree char *home = pattern_capture("^(~[\\w.-]*/).", program);
    if (!home)
        return shell_quote(program);
    g_autofree char *rest = shell_quote(program + strlen(home));
    return g_strconcat(home, rest, NULL);
}
