/* libyaml's emitter cannot write comments, and recipes need them. */
#include "base/pattern.h"
#include "base/text.h"
#include "base/yaml.h"

static void write_object(GString *out, const Schema *schema, json_t *object, int indent);

/* A text is quoted unless every YAML reader takes it for a string. */
static void write_text(GString *out, const char *text)
{
    if (pattern_match("^(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z_][\\w./+-]*$", text,
                      NULL)) {
        g_string_append(out, text);
        return;
    }
    g_string_append_c(out, '"');
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        if (c == '"' || c == '\\')
            g_string_append_printf(out, "\\%c", (char)c);
        else if (c == '\n')
            g_string_append(out, "\\n");
        else if (g_unichar_isprint(c) && c != 0x2028 && c != 0x2029)
            g_string_append_unichar(out, c);
        else if (c > 0xFFFF)
            g_string_append_printf(out, "\\U%08X", c);
        else
            g_string_append_printf(out, "\\u%04X", c);
    }
    g_string_append_c(out, '"');
}

/* A block's first line sets its indentation, and it ends in one newline. */
static bool fits_block(const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c != '\n' && c != '\t' && (!g_unichar_isprint(c) || c == 0x2028 || c == 0x2029))
            return false;
    }
    return pattern_match("(?s)^\\S.*(?<!\\s)\\n\\z", text, NULL);
}

static void write_block(GString *out, const char *text, int indent)
{
    g_string_append(out, " |");
    for (; *text; text = text_next_line(text)) {
        int length = (int)strcspn(text, "\n");
        g_string_append_printf(out, "\n%*s%.*s", length ? indent : 0, "", length, text);
    }
}

static bool is_blank(json_t *value)
{
    const char *key = NULL;
    json_t *item = NULL;
    json_object_foreach (value, key, item)
        if (!is_blank(item))
            return false;
    return json_is_object(value) || json_is_null(value) || json_is_false(value) ||
           (json_is_integer(value) && !json_integer_value(value)) ||
           (json_is_array(value) && !json_array_size(value));
}

static void write_list(GString *out, const Field *field, json_t *list, int indent)
{
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (list, index, item) {
        size_t dash = out->len + (size_t)indent;
        if (field->type == FIELD_LIST) {
            write_object(out, field->schema, item, indent + 2);
        } else {
            g_string_append_printf(out, "%*s", indent + 2, "");
            write_text(out, json_string_value(item));
            g_string_append_c(out, '\n');
        }
        if (dash >= out->len)
            g_string_append_printf(out, "%*s{}\n", indent + 2, "");
        out->str[dash] = '-';
    }
}

static void write_map(GString *out, json_t *map, int indent)
{
    const char *key = NULL;
    json_t *item = NULL;
    json_object_foreach (map, key, item) {
        g_string_append_printf(out, "%*s", indent, "");
        write_text(out, key);
        g_string_append(out, ": ");
        write_text(out, json_string_value(item));
        g_string_append_c(out, '\n');
    }
}

static void write_object(GString *out, const Schema *schema, json_t *object, int indent)
{
    FIELDS_EACH (field, schema) {
        json_t *value = json_object_get(object, field->name);
        if (is_blank(value))
            continue;
        if (field->comment)
            g_string_append_printf(out, "\n%*s# %s\n", indent, "", field->comment);
        g_string_append_printf(out, "%*s%s:", indent, "", field->name);
        if (field->as_block && fits_block(json_string_value(value))) {
            write_block(out, json_string_value(value), indent + 2);
        } else if (json_is_string(value)) {
            g_string_append_c(out, ' ');
            write_text(out, json_string_value(value));
        } else if (json_is_integer(value)) {
            g_string_append_printf(out, " %" JSON_INTEGER_FORMAT, json_integer_value(value));
        } else if (json_is_true(value)) {
            g_string_append(out, " true");
        }
        g_string_append_c(out, '\n');

        if (field->type == FIELD_OBJECT)
            write_object(out, field->schema, value, indent + 2);
        else if (field->type == FIELD_MAP)
            write_map(out, value, indent + 2);
        else if (json_is_array(value))
            write_list(out, field, value, indent + 2);
    }
}

char *yaml_dump(const Schema *schema, const void *object)
{
    g_autoptr(json_t) json = schema_to_json(schema, object);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "version: %" G_GINT64_FORMAT "\nrelease: \"" VERSION "\"\n",
                           schema->version);
    write_object(out, schema, json, 0);
    return g_string_free(out, FALSE);
}
