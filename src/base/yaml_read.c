#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/yaml.h"

#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *name;
    GHashTable *marks; /* This maps each place, as schema_from_json names it, to its yaml_mark_t. */
    GError **error;
} YamlReader;

static json_t *read_node(YamlReader *reader, const char *place, int depth);

static void locate(const YamlReader *reader, yaml_mark_t mark)
{
    g_prefix_error(reader->error, "%s:%zu:%zu: ", reader->name, mark.line + 1, mark.column + 1);
}

static json_t *refuse(const YamlReader *reader, ErrorCode code, const char *problem)
{
    fail(reader->error, code, "%s", problem);
    locate(reader, reader->event.start_mark);
    return NULL;
}

static const char *remedy_for(const char *text)
{
    if (pattern_match("(?m)^ *```", text, NULL))
        return "remove the ``` lines that came with the paste";
    if (strstr(text, "\xC2\xA0"))
        return "retype its no-break spaces as plain ones";
    return "check that the file is whole, indent with spaces, "
           "and quote values that hold ': ' or start with '*'";
}

static bool advance(YamlReader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_READER_ERROR)
        return fail(reader->error, ERROR_INPUT, "%s: byte %zu: %s; save it as UTF-8 text",
                    reader->name, parser->problem_offset, parser->problem);
    const char *remedy = remedy_for((const char *)parser->input.string.start);
    fail(reader->error, ERROR_INPUT, "%s; %s", text_or(parser->problem, "not YAML"), remedy);
    locate(reader, parser->problem_mark);
    return false;
}

static void mark_place(YamlReader *reader, const char *place)
{
    g_hash_table_insert(reader->marks, g_strdup(place),
                        g_memdup2(&reader->event.start_mark, sizeof(yaml_mark_t)));
}

static json_t *read_scalar(YamlReader *reader)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    if (reader->event.data.scalar.tag)
        return refuse(reader, ERROR_INPUT, "a value that starts with '!' needs quotes");
    if (strlen(text) != reader->event.data.scalar.length)
        return refuse(reader, ERROR_INPUT, "this value holds a NUL character; remove it");
    bool plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (plain && pattern_match("^\xE2\x80[\x98\x9C]", text, NULL))
        return refuse(reader, ERROR_INPUT,
                      "this value is in typographic quotes; retype them as \"");
    if (plain && strv_has(WORDS("", "~", "null"), text))
        return json_null();
    return json_text(text);
}

static json_t *read_sequence(YamlReader *reader, const char *place, int depth)
{
    g_autoptr(json_t) array = json_array();
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return g_steal_pointer(&array);
        g_autofree char *inner = g_strdup_printf("%s[%zu]", place, json_array_size(array));
        mark_place(reader, inner);
        json_t *item = read_node(reader, inner, depth);
        if (!item)
            return NULL;
        json_array_append_new(array, item);
    }
    return NULL;
}

static char *place_of_key(const char *place, const char *key)
{
    if (!*place)
        return g_strdup(key);
    return g_strconcat(place, ".", key, NULL);
}

static json_t *read_mapping(YamlReader *reader, const char *place, int depth)
{
    g_autoptr(json_t) object = json_object();
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return g_steal_pointer(&object);
        if (reader->event.type != YAML_SCALAR_EVENT || reader->event.data.scalar.length > 200)
            return refuse(reader, ERROR_INPUT, "a key must be a short, plain name");
        g_autofree char *key = g_utf8_make_valid((const char *)reader->event.data.scalar.value, -1);
        if (json_object_get(object, key)) {
            g_autofree char *problem = g_strdup_printf("'%s' is given twice; remove one", key);
            return refuse(reader, ERROR_INPUT, problem);
        }
        g_autofree char *inner = place_of_key(place, key);
        mark_place(reader, inner);
        if (!advance(reader))
            return NULL;
        json_t *value = read_node(reader, inner, depth);
        if (!value)
            return NULL;
        json_object_set_new(object, key, value);
    }
    return NULL;
}

static json_t *read_node(YamlReader *reader, const char *place, int depth)
{
    if (depth > LIMIT_YAML_DEPTH)
        return refuse(reader, ERROR_LIMIT,
                      "nested past the limit of " G_STRINGIFY(LIMIT_YAML_DEPTH) " levels");
    switch (reader->event.type) {
    case YAML_SCALAR_EVENT:
        return read_scalar(reader);
    case YAML_SEQUENCE_START_EVENT:
        return read_sequence(reader, place, depth + 1);
    case YAML_MAPPING_START_EVENT:
        return read_mapping(reader, place, depth + 1);
    default:
        return refuse(reader, ERROR_INPUT,
                      "aliases are not read; write the value out, or quote it");
    }
}

static bool advance_twice(YamlReader *reader)
{
    if (!advance(reader))
        return false;
    return advance(reader);
}

static json_t *read_document(YamlReader *reader)
{
    if (!advance_twice(reader))
        return NULL;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return refuse(reader, ERROR_INPUT, "the file is empty; get a fresh copy");
    if (!advance(reader))
        return NULL;
    mark_place(reader, "");
    g_autoptr(json_t) root = read_node(reader, "", 0);
    if (!root || !advance_twice(reader))
        return NULL;
    if (reader->event.type != YAML_STREAM_END_EVENT)
        return refuse(reader, ERROR_INPUT, "a second document starts here; keep one per file");
    return g_steal_pointer(&root);
}

void *yaml_parse(const Schema *schema, const char *text, gsize length, const char *name,
                 GError **error)
{
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    YamlReader reader = {.name = name, .marks = marks, .error = error};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
    g_autoptr(json_t) root = read_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    if (!root)
        return NULL;

    g_autofree char *place = NULL;
    void *object = schema_from_json(schema, root, true, &place, error);
    if (object)
        return object;
    const yaml_mark_t *mark = g_hash_table_lookup(marks, place);
    if (mark)
        locate(&reader, *mark);
    else
        locate(&reader, (yaml_mark_t){0});
    return NULL;
}

void *yaml_load(const Schema *schema, const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, &length, error);
    if (!text)
        return NULL;
    return yaml_parse(schema, text, length, path, error);
}
