#include "recipe/from_markdown.h"

#include "base/pattern.h"
#include "base/text.h"

/* Every recipe has this key at its top level. */
#define RECIPE_KEY "(?m)^failures:"

/* A block may be indented under an item of a list, or quoted in a reply. */
#define OPENING "^([ \\t>]*)(`{3,}(?!.*`)|~{3,})"

static const char *without_margin(const char *line, const char *margin)
{
    while (*margin && *line == *margin) {
        line++;
        margin++;
    }
    return line;
}

/* A row of backticks deep inside the YAML is only a part of some message. */
static bool closes(const char *line, const char *fence)
{
    size_t indent = strspn(line, " ");
    const char *rest = text_after(line + indent, fence);
    return indent < 4 && rest && !rest[strspn(rest, "`~ \t\r")];
}

/* Reads the block that opens at lines[*index], and leaves *index at its last line. */
static char *read_block(char *const *lines, guint *index, const Match *opening)
{
    g_autofree char *margin = match_group(opening, 1);
    g_autofree char *fence = match_group(opening, 2);
    GString *yaml = g_string_new(NULL);
    while (lines[*index + 1]) {
        const char *line = without_margin(lines[++*index], margin);
        if (closes(line, fence))
            break;
        g_string_append_printf(yaml, "%s\n", line);
    }
    return g_string_free(yaml, FALSE);
}

/* A block of some program's output may well have one of these keys, but hardly both. */
static bool is_recipe(const char *yaml)
{
    return pattern_match(RECIPE_KEY, yaml, NULL) && pattern_match("(?m)^version:", yaml, NULL);
}

char *recipe_from_markdown(const char *text, const char *name, GError **error)
{
    const char *after_mark = text_or(text_after(text, "\xEF\xBB\xBF"), text);
    g_auto(GStrv) lines = g_strsplit(after_mark, "\n", -1);
    g_autofree char *found = NULL;
    guint found_at = 0;
    for (guint i = 0; lines[i]; i++) {
        if (!found && pattern_match(RECIPE_KEY, lines[i], NULL))
            break; /* The text is itself a recipe. */
        Match opening;
        if (!pattern_match(OPENING, lines[i], &opening))
            continue;
        guint first_line = i + 1;
        g_autofree char *yaml = read_block(lines, &i, &opening);
        if (!is_recipe(yaml) || text_equal(yaml, found))
            continue;
        if (found) {
            fail(error, ERROR_INPUT, "%s holds different recipes at lines %u and %u; keep only one",
                 name, found_at, first_line);
            return NULL;
        }
        found = g_steal_pointer(&yaml);
        found_at = first_line;
    }
    if (!found)
        return g_strdup(text);
    g_autofree char *blank_lines = g_strnfill(found_at, '\n');
    return g_strconcat(blank_lines, found, NULL);
}
