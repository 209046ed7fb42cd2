/* Fills a struct from a JSON tree, checking each value against its field. */
#include "base/pattern.h"
#include "base/schema.h"
#include "base/text.h"

#define MOST_WORDS 10000

typedef struct {
    bool strict;
    GString *place; /* left at the faulty value on an error */
    GError **error;
} Binder;

static bool bind_object(Binder *binder, const Schema *schema, json_t *value, void *object);

static void enter_key(Binder *binder, const char *key)
{
    g_string_append_printf(binder->place, "%s%s", binder->place->len ? "." : "", key);
}

static bool mismatch(Binder *binder, const char *expected)
{
    return fail(binder->error, ERROR_INPUT, "'%s' must be %s",
                binder->place->len ? binder->place->str : "the file", expected);
}

static bool fail_unknown(Binder *binder, const char *what, const char *word, char *const *known)
{
    const char *meant = text_closest(word, known);
    g_autofree char *all = strv_join(", ", known);
    g_autofree char *shown = text_shorten(word, 60);
    return meant ? fail(binder->error, ERROR_INPUT, "unknown %s '%s'; did you mean '%s'?", what,
                        shown, meant)
                 : fail(binder->error, ERROR_INPUT, "unknown %s '%s'; use one of: %s", what, shown,
                        all);
}

static bool check_text(Binder *binder, const Field *field, const char *text)
{
    if (!text)
        return mismatch(binder, "text; quote it if it holds ': ' or starts with '[' or '{'");
    return !field->pattern || pattern_match(field->pattern, text, NULL) ||
           mismatch(binder, field->expected);
}

/* YAML scalars arrive as strings, so numbers and booleans come in either form. */
static bool bind_count(Binder *binder, const json_t *value, gint64 *count)
{
    *count = json_integer_value(value);
    bool read = json_is_string(value) ? g_ascii_string_to_signed(json_string_value(value), 10, 0,
                                                                 G_MAXINT64, count, NULL)
                                      : json_is_integer(value) && *count >= 0;
    return read || mismatch(binder, "a whole number, 0 or more");
}

static bool bind_bool(Binder *binder, const json_t *value, bool *flag)
{
    const char *text = json_string_value(value);
    *flag = json_is_true(value) || pattern_match("(?i)^true$", text, NULL);
    return *flag || json_is_false(value) || pattern_match("(?i)^false$", text, NULL) ||
           mismatch(binder, "true or false");
}

static bool bind_enum(Binder *binder, const Field *field, const char *text, unsigned *choice)
{
    if (!check_text(binder, field, text))
        return false;
    g_auto(GStrv) known = NULL;
    for (unsigned i = 0; i < field->name_count; i++) {
        if (text_equal(field->names[i], text)) {
            *choice = i;
            return true;
        }
        if (field->names[i])
            strv_add(&known, field->names[i]);
    }
    return fail_unknown(binder, field->name, text, known);
}

static bool bind_array(Binder *binder, const Field *field, json_t *value, void *slot)
{
    if (!json_is_array(value))
        return mismatch(binder, "a list");
    if (field->type == FIELD_WORDS && json_array_size(value) > MOST_WORDS)
        return mismatch(binder, "within the limit of " G_STRINGIFY(MOST_WORDS) " items");
    size_t depth = binder->place->len;
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (value, index, item) {
        g_string_append_printf(binder->place, "[%zu]", index);
        if (field->type == FIELD_LIST) {
            void *object = schema_new(field->schema);
            g_ptr_array_add(*(GPtrArray **)slot, object);
            if (!bind_object(binder, field->schema, item, object))
                return false;
        } else {
            if (!check_text(binder, field, json_string_value(item)))
                return false;
            strv_add(slot, json_string_value(item));
        }
        g_string_truncate(binder->place, depth);
    }
    return true;
}

static bool bind_map(Binder *binder, const Field *field, json_t *value, GStrv *map)
{
    if (!json_is_object(value))
        return mismatch(binder, "a mapping of NAME: VALUE");
    if (json_object_size(value) > MOST_WORDS)
        return mismatch(binder, "within the limit of " G_STRINGIFY(MOST_WORDS) " items");
    size_t depth = binder->place->len;
    const char *key = NULL;
    json_t *item = NULL;
    json_object_foreach (value, key, item) {
        enter_key(binder, key);
        if (!check_text(binder, field, key))
            return false;
        if (!*key || strchr(key, '='))
            return mismatch(binder, "a name without '='");
        if (!json_is_string(item) && !json_is_null(item))
            return mismatch(binder, "text");
        strv_addf(map, "%s=%s", key, text_or(json_string_value(item), ""));
        g_string_truncate(binder->place, depth);
    }
    return true;
}

static bool bind_field(Binder *binder, const Field *field, json_t *value, void *slot)
{
    switch (field->type) {
    case FIELD_TEXT:
        text_set(slot, json_string_value(value));
        return check_text(binder, field, json_string_value(value));
    case FIELD_COUNT:
        return bind_count(binder, value, slot);
    case FIELD_REAL:
        *(double *)slot = json_number_value(value);
        return json_is_number(value) || mismatch(binder, "a number");
    case FIELD_BOOL:
        return bind_bool(binder, value, slot);
    case FIELD_ENUM:
        return bind_enum(binder, field, json_string_value(value), slot);
    case FIELD_MAP:
        return bind_map(binder, field, value, slot);
    case FIELD_OBJECT:
        return bind_object(binder, field->schema, value, slot);
    case FIELD_WORDS:
    case FIELD_LIST:
        return bind_array(binder, field, value, slot);
    }
    g_assert_not_reached();
}

static bool check_version(Binder *binder, const Schema *schema, const json_t *value)
{
    const json_t *stated = json_object_get(value, "version");
    size_t depth = binder->place->len;
    gint64 version = 0;
    if (!stated)
        return fail(binder->error, ERROR_INPUT,
                    "'version' is missing: this is not a whole cirepro %s", schema->noun);
    enter_key(binder, "version");
    if (!bind_count(binder, stated, &version))
        return false;
    if (version == 0)
        return mismatch(binder, "1 or more");
    if (version > schema->version)
        return fail(binder->error, ERROR_INPUT,
                    "this %s has format version %" G_GINT64_FORMAT
                    ", and this cirepro reads up to %" G_GINT64_FORMAT "; install a newer cirepro",
                    schema->noun, version, schema->version);
    g_string_truncate(binder->place, depth);
    return true;
}

/* A format keeps its version when it gains fields, so only the release can explain one that we do
 * not know. Where unknown keys are passed over, a newer file serves as far as it can be read. */
static bool check_release(Binder *binder, const Schema *schema, const json_t *value)
{
    const char *release = json_text_at(value, "release");
    if (!schema->version || !pattern_match("^\\d[\\w.~+-]{0,30}$", release, NULL) ||
        strverscmp(release, VERSION) <= 0)
        return true;
    g_clear_error(binder->error);
    g_string_assign(binder->place, "release");
    return fail(binder->error, ERROR_INPUT,
                "this %s was written by cirepro %s, and this is " VERSION
                "; install a newer cirepro",
                schema->noun, release);
}

static bool check_keys(Binder *binder, const Schema *schema, json_t *value)
{
    g_auto(GStrv) known = NULL;
    if (schema->version)
        strv_extend(&known, WORDS("version", "release"));
    FIELDS_EACH (field, schema)
        strv_add(&known, field->name);
    const char *key = NULL;
    json_t *item = NULL;
    json_object_foreach (value, key, item) {
        if (!strv_has(known, key)) {
            enter_key(binder, key);
            return fail_unknown(binder, "key", key, known);
        }
    }
    return true;
}

static bool bind_object(Binder *binder, const Schema *schema, json_t *value, void *object)
{
    if (!json_is_object(value))
        return mismatch(binder, "a mapping of key: value");
    /* A newer format explains unknown keys, and a mistyped key explains a missing version. */
    bool versioned = json_object_get(value, "version");
    if ((schema->version && versioned && !check_version(binder, schema, value)) ||
        (binder->strict && !check_keys(binder, schema, value)) ||
        (schema->version && !versioned && !check_version(binder, schema, value)))
        return false;

    size_t depth = binder->place->len;
    FIELDS_EACH (field, schema) {
        json_t *item = json_object_get(value, field->name);
        if (!item || json_is_null(item)) {
            if (field->required)
                return fail(binder->error, ERROR_INPUT, "'%s' is missing; add it", field->name);
            continue;
        }
        enter_key(binder, field->name);
        if (!bind_field(binder, field, item, (char *)object + field->offset))
            return false;
        g_string_truncate(binder->place, depth);
    }
    return true;
}

void *schema_from_json(const Schema *schema, json_t *value, bool strict, char **place,
                       GError **error)
{
    g_autoptr(GString) where = g_string_new(NULL);
    void *object = schema_new(schema);
    Binder binder = {strict, where, error};
    bool bound = bind_object(&binder, schema, value, object);
    if ((bound && !strict) || (check_release(&binder, schema, value) && bound))
        return object;
    if (place)
        *place = g_strdup(where->str);
    schema_free(schema, object);
    return NULL;
}
