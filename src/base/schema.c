#include "base/schema.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

#define AT(type, object, field) (*(type *)(void *)((char *)(object) + (field)->offset))

static void *member(const void *object, const Field *field)
{
    return (char *)object + field->offset;
}

const Field *schema_next_field(const Schema *schema, const Field *field)
{
    size_t row_size = MAX(schema->row_size, sizeof(Field));
    do
        field = field ? (const void *)((const char *)field + row_size) : schema->fields;
    while (field->offset >= schema->size);
    return field;
}

static void init(const Schema *schema, void *object)
{
    memset(object, 0, schema->size);
    FIELDS_EACH (field, schema) {
        if (field->type == FIELD_OBJECT)
            init(field->schema, member(object, field));
        else if (field->type == FIELD_LIST)
            AT(GPtrArray *, object, field) = g_ptr_array_new_with_free_func(field->schema->free);
    }
}

static void release(const Schema *schema, void *object)
{
    FIELDS_EACH (field, schema) {
        if (field->type == FIELD_TEXT)
            g_free(AT(char *, object, field));
        else if (field->type == FIELD_WORDS || field->type == FIELD_MAP)
            g_strfreev(AT(GStrv, object, field));
        else if (field->type == FIELD_OBJECT)
            release(field->schema, member(object, field));
        else if (field->type == FIELD_LIST)
            g_ptr_array_unref(AT(GPtrArray *, object, field));
    }
}

/* Turns a shallow copy into a deep one. */
static void unshare_members(const Schema *schema, void *object)
{
    FIELDS_EACH (field, schema) {
        if (field->type == FIELD_TEXT) {
            AT(char *, object, field) = g_strdup(AT(char *, object, field));
        } else if (field->type == FIELD_WORDS || field->type == FIELD_MAP) {
            AT(GStrv, object, field) = g_strdupv(AT(GStrv, object, field));
        } else if (field->type == FIELD_OBJECT) {
            unshare_members(field->schema, member(object, field));
        } else if (field->type == FIELD_LIST) {
            GPtrArray *copy = g_ptr_array_new_with_free_func(field->schema->free);
            ARRAY_EACH (void, item, AT(GPtrArray *, object, field))
                g_ptr_array_add(copy, schema_copy(field->schema, item));
            AT(GPtrArray *, object, field) = copy;
        }
    }
}

void *schema_new(const Schema *schema)
{
    void *object = g_malloc(schema->size);
    init(schema, object);
    return object;
}

void *schema_copy(const Schema *schema, const void *object)
{
    void *copy = g_memdup2(object, schema->size);
    unshare_members(schema, copy);
    return copy;
}

void schema_free(const Schema *schema, void *object)
{
    if (object)
        release(schema, object);
    g_free(object);
}

void schema_assign(const Schema *schema, void *to, const void *from)
{
    g_autofree void *copy = schema_copy(schema, from);
    release(schema, to);
    memcpy(to, copy, schema->size);
}

void field_assign(const Field *field, void *to, const void *from)
{
    if (field->type == FIELD_TEXT)
        text_set(to, from ? *(char *const *)from : NULL);
    else if (field->type == FIELD_WORDS || field->type == FIELD_MAP)
        strv_replace(to, from ? g_strdupv(*(const GStrv *)from) : NULL);
    else if (field->type == FIELD_COUNT)
        *(gint64 *)to = from ? *(const gint64 *)from : 0;
    else if (field->type == FIELD_REAL)
        *(double *)to = from ? *(const double *)from : 0;
    else if (field->type == FIELD_ENUM)
        *(unsigned *)to = from ? *(const unsigned *)from : 0;
    else
        *(bool *)to = from && *(const bool *)from;
}

json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

gint64 json_number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_t *words_to_json(char *const *words)
{
    json_t *array = json_array();
    STRV_EACH (word, words)
        json_array_append_new(array, json_text(*word));
    return array;
}

static json_t *map_to_json(char *const *map)
{
    json_t *object = json_object();
    STRV_EACH (entry, map) {
        g_autofree char *name = entry_name(*entry);
        json_object_set_new(object, name, json_text(entry_value(*entry)));
    }
    return object;
}

json_t *schema_list_to_json(const Schema *schema, const GPtrArray *objects)
{
    json_t *array = json_array();
    ARRAY_EACH (void, item, objects)
        json_array_append_new(array, schema_to_json(schema, item));
    return array;
}

static json_t *field_to_json(const Field *field, const void *object)
{
    switch (field->type) {
    case FIELD_TEXT:
        return json_text(AT(char *, object, field));
    case FIELD_COUNT:
        return field->zero_is_unknown && !AT(gint64, object, field)
                   ? json_null()
                   : json_integer(AT(gint64, object, field));
    case FIELD_REAL:
        return json_real(AT(double, object, field));
    case FIELD_BOOL:
        return json_boolean(AT(bool, object, field));
    case FIELD_ENUM:
        return json_text(field->names[AT(unsigned, object, field)]);
    case FIELD_WORDS:
        return words_to_json(AT(GStrv, object, field));
    case FIELD_MAP:
        return map_to_json(AT(GStrv, object, field));
    case FIELD_OBJECT:
        return schema_to_json(field->schema, member(object, field));
    case FIELD_LIST:
        return schema_list_to_json(field->schema, AT(GPtrArray *, object, field));
    }
    g_assert_not_reached();
}

json_t *schema_to_json(const Schema *schema, const void *object)
{
    json_t *json = json_object();
    if (schema->version) {
        json_object_set_new(json, "version", json_integer(schema->version));
        json_object_set_new(json, "release", json_string(VERSION));
    }
    FIELDS_EACH (field, schema)
        json_object_set_new(json, field->name, field_to_json(field, object));
    return json;
}

json_t *json_read_file(const char *path, GError **error)
{
    gsize length = 0;
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, &length, error);
    if (!text)
        return NULL;
    const char *start = text_or(text_after(text, "\xEF\xBB\xBF"), text);
    json_error_t problem;
    json_t *value = json_loadb(start, length - (gsize)(start - text),
                               JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &problem);
    if (!value)
        fail(error, ERROR_INPUT,
             "%s:%d:%d: %s; the file is cut short or is not JSON, so get a fresh copy", path,
             problem.line, problem.column, problem.text);
    return value;
}

void *schema_read_json(const Schema *schema, json_t *value, const char *path, GError **error)
{
    void *object = schema_from_json(schema, value, false, NULL, error);
    if (!object)
        g_prefix_error(error, "%s: ", path);
    return object;
}

void *schema_load_json(const Schema *schema, const char *path, GError **error)
{
    g_autoptr(json_t) value = json_read_file(path, error);
    return value ? schema_read_json(schema, value, path, error) : NULL;
}

char *schema_dump_json(const Schema *schema, const void *object)
{
    g_autoptr(json_t) value = schema_to_json(schema, object);
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    return g_strconcat(text, "\n", NULL);
}

bool schema_save_json(const Schema *schema, const void *object, const char *path, GError **error)
{
    g_autofree char *text = schema_dump_json(schema, object);
    return file_write(path, text, error);
}
