#include "recipe/overlay_table.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/failure.h"
#include "log/cmake_option.h"

#define INSIDE .pattern = SAFE_NAME, .expected = SAFE_NAME_IN_WORDS

static const Field part_fields[] = {
    {FIELD(OverlayPart, name, FIELD_TEXT), .required = true},
    {FIELD(OverlayPart, paths, FIELD_WORDS), .required = true},
    {FIELD(OverlayPart, targets, FIELD_WORDS), INSIDE},
    {FIELD(OverlayPart, components, FIELD_WORDS), INSIDE},
    {FIELD(OverlayPart, replaces, FIELD_WORDS)},
    {FIELD(OverlayPart, not_for_tests, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(OverlayPart, overlay_part, part_fields, 0);

static const Field saving_fields[] = {
    {FIELD(OverlaySaving, option, FIELD_TEXT), .required = true,
     .pattern = "^-D\\w+=", .expected = "-DNAME=VALUE"},
    {FIELD(OverlaySaving, effect, FIELD_TEXT), .required = true},
    {FIELD(OverlaySaving, not_for_tests, FIELD_WORDS)},
    {0},
};
SCHEMA_DEFINE(OverlaySaving, overlay_saving, saving_fields, 0);

static const Field table_fields[] = {
    {FIELD(OverlayTable, parts, FIELD_LIST), .schema = &overlay_part_schema},
    {FIELD(OverlayTable, savings, FIELD_LIST), .schema = &overlay_saving_schema},
    {FIELD(OverlayTable, unbuilt_paths, FIELD_WORDS)},
    {FIELD(OverlayTable, compiler_paths, FIELD_WORDS)},
    {FIELD(OverlayTable, compiler_target, FIELD_TEXT), INSIDE},
    {FIELD(OverlayTable, only_waited_for, FIELD_WORDS), INSIDE},
    {0},
};
const Schema overlay_table_schema = {"overlay", sizeof(OverlayTable), NULL, table_fields, 0};

static const char *first_match(char *const *globs, char *const *texts)
{
    STRV_EACH (text, texts)
        if (strv_matches(globs, *text))
            return *text;
    return NULL;
}

bool overlay_table_covers(const OverlayTable *table, const char *path)
{
    ARRAY_EACH (OverlayPart, part, table->parts)
        if (strv_matches(part->paths, path))
            return true;
    return false;
}

char *overlay_part_obstacle(const OverlayPart *part, const char *path, char *const *tests)
{
    const char *test = first_match(part->not_for_tests, tests);
    return test ? g_strdup_printf("%s reaches %s through the compiler too", path, test) : NULL;
}

static void choose_parts(OverlayNeed *need, const OverlayTable *table, char *const *tests)
{
    ARRAY_EACH (OverlayPart, part, table->parts) {
        const char *path = first_match(part->paths, need->paths);
        if (!path)
            continue;
        g_ptr_array_add(need->parts, part);
        if (!need->obstacle)
            need->obstacle = overlay_part_obstacle(part, path, tests);
    }
}

bool overlay_table_ignores(const OverlayTable *table, const char *path)
{
    /* People keep notes, patches and recipes at the top of a clone. */
    return strv_matches(table->unbuilt_paths, path) ||
           (!strchr(path, '/') && !overlay_table_covers(table, path) &&
            !pattern_match("^\\.git|^CMake|\\.(?:cmake|in|[ch](?:pp)?)$", path, NULL));
}

OverlayNeed *overlay_need(const OverlayTable *table, char *const *changed, char *const *test_paths,
                          char *const *tests)
{
    OverlayNeed *need = g_new0(OverlayNeed, 1);
    need->parts = g_ptr_array_new();
    STRV_EACH (path, changed) {
        if (strv_matches(test_paths, *path) || overlay_table_ignores(table, *path))
            continue;
        if (strv_matches(table->compiler_paths, *path) || !overlay_table_covers(table, *path)) {
            need->obstacle = g_strdup_printf("%s changed, which no overlay rebuilds", *path);
            return need;
        }
        strv_add(&need->paths, *path);
    }
    choose_parts(need, table, tests);
    return need;
}

void overlay_need_parts(OverlayNeed *need, const OverlayTable *table, char *const *names)
{
    g_ptr_array_set_size(need->parts, 0);
    ARRAY_EACH (OverlayPart, part, table->parts)
        if (strv_matches(names, part->name))
            g_ptr_array_add(need->parts, part);
}

void overlay_need_free(OverlayNeed *need)
{
    g_ptr_array_unref(need->parts);
    g_strfreev(need->paths);
    g_free(need->obstacle);
    g_free(need);
}

GPtrArray *overlay_savings(const OverlayTable *table, char *const *options, char *const *tests)
{
    GPtrArray *savings = g_ptr_array_new();
    ARRAY_EACH (OverlaySaving, saving, table->savings) {
        g_auto(CmakeOption) option = cmake_option_parse(saving->option);
        if (!cmake_options_value(options, option.name) &&
            !first_match(saving->not_for_tests, tests))
            g_ptr_array_add(savings, saving);
    }
    return savings;
}
