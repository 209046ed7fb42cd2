/* A schema is one table of fields that describes a struct. From it come the struct's allocation,
 * copying and freeing, and its form in JSON and YAML. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stddef.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef enum {
    FIELD_TEXT,   /* char *; NULL: unknown */
    FIELD_COUNT,  /* gint64, never negative */
    FIELD_REAL,   /* double */
    FIELD_BOOL,   /* bool */
    FIELD_ENUM,   /* an enum; a NULL name stands for unknown */
    FIELD_WORDS,  /* GStrv */
    FIELD_MAP,    /* GStrv of NAME=VALUE */
    FIELD_OBJECT, /* an embedded struct */
    FIELD_LIST,   /* GPtrArray * that owns structs; never NULL */
} FieldType;

typedef struct Schema Schema;

typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
    bool required;
    bool zero_is_unknown;     /* FIELD_COUNT */
    bool as_block;            /* FIELD_TEXT: YAML shows its lines as they are */
    const Schema *schema;     /* FIELD_OBJECT, FIELD_LIST */
    const char *const *names; /* FIELD_ENUM: by value */
    size_t name_count;
    const char *pattern;  /* what a text, word or map key must match, */
    const char *expected; /* and that in plain words */
    const char *comment;  /* written above the field in YAML */
} Field;

struct Schema {
    const char *noun;
    size_t size;
    GDestroyNotify free;
    const Field *fields; /* ends with a nameless one */
    gint64 version;      /* of a file format; 0 for a part of one */
    size_t row_size;     /* set when each Field is the start of a wider row of another table */
};

/* The first field if `field` is NULL. A struct may share the table of a larger one that starts with
 * it, so fields beyond its size are passed over. */
const Field *schema_next_field(const Schema *schema, const Field *field);

#define FIELDS_EACH(field, schema)                                                                 \
    for (const Field *field = schema_next_field(schema, NULL); field->name;                        \
         field = schema_next_field(schema, field))

/* The field type that a member's C type allows. A map is stored as words are. */
/* clang-format off */
#define FIELD_TYPE_OF(member)                                                                      \
    _Generic(member, char *: FIELD_TEXT, gint64: FIELD_COUNT, double: FIELD_REAL, bool: FIELD_BOOL, \
             unsigned: FIELD_ENUM, GStrv: FIELD_WORDS, GPtrArray *: FIELD_LIST, default: FIELD_OBJECT)
/* clang-format on */

#define FIELD_FITS(member, field_type)                                                             \
    (FIELD_TYPE_OF(member) == (field_type) ||                                                      \
     (FIELD_TYPE_OF(member) == FIELD_WORDS && (field_type) == FIELD_MAP))

/* Zero where the condition holds, and an error (an array of size -1) where it does not. */
#define ZERO_IF(condition) (sizeof(char[2 * (condition)-1]) - 1)

/* Starts a row. It does not compile if the member is not of the type that the row says. */
#define FIELD(Type, member, field_type)                                                            \
    .name = #member, .type = (field_type),                                                         \
    .offset = offsetof(Type, member) + ZERO_IF(FIELD_FITS(((Type *)NULL)->member, field_type))
#define FIELD_NAMES(table) .names = (table), .name_count = G_N_ELEMENTS(table)

/* Declares and defines prefix_schema, prefix_new, prefix_copy and prefix_free. */
#define SCHEMA_DECLARE(Type, prefix)                                                               \
    extern const Schema prefix##_schema;                                                           \
    Type *prefix##_new(void);                                                                      \
    Type *prefix##_copy(const Type *object);                                                       \
    void prefix##_free(void *object);                                                              \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, prefix##_free)

#define SCHEMA_DEFINE_FUNCTIONS(Type, prefix)                                                      \
    Type *prefix##_new(void)                                                                       \
    {                                                                                              \
        return schema_new(&prefix##_schema);                                                       \
    }                                                                                              \
    Type *prefix##_copy(const Type *object)                                                        \
    {                                                                                              \
        return schema_copy(&prefix##_schema, object);                                              \
    }                                                                                              \
    void prefix##_free(void *object)                                                               \
    {                                                                                              \
        schema_free(&prefix##_schema, object);                                                     \
    }

#define SCHEMA_DEFINE(Type, prefix, field_table, format_version)                                   \
    SCHEMA_DEFINE_FUNCTIONS(Type, prefix)                                                          \
    const Schema prefix##_schema = {#prefix, sizeof(Type), prefix##_free, field_table,             \
                                    format_version}

void *schema_new(const Schema *schema);
void *schema_copy(const Schema *schema, const void *object);
void schema_free(const Schema *schema, void *object); /* takes NULL */

/* Makes *to, a struct that is already set up, a copy of *from. */
void schema_assign(const Schema *schema, void *to, const void *from);

/* Does the same for one member that is no object or list of objects. NULL unsets it. */
void field_assign(const Field *field, void *to, const void *from);

/* A JSON string from any bytes, or null. */
json_t *json_text(const char *text);
const char *json_text_at(const json_t *object, const char *key);
gint64 json_number_at(const json_t *object, const char *key); /* 0 when it is absent */

json_t *schema_to_json(const Schema *schema, const void *object);
json_t *schema_list_to_json(const Schema *schema, const GPtrArray *objects);

/* Builds a struct from a JSON tree. With `strict`, unknown keys are errors. On an error,
 * *place (which may be NULL) names the value at fault, as in "failures[0].test". */
void *schema_from_json(const Schema *schema, json_t *value, bool strict, char **place,
                       GError **error);

json_t *json_read_file(const char *path, GError **error);
void *schema_read_json(const Schema *schema, json_t *value, const char *path, GError **error);
void *schema_load_json(const Schema *schema, const char *path, GError **error);
char *schema_dump_json(const Schema *schema, const void *object);
bool schema_save_json(const Schema *schema, const void *object, const char *path, GError **error);
