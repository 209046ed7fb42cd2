/* Reads and writes the YAML files that people edit. It is strict, and its errors name
 * the file, the line and the column. */
#pragma once

#include "base/schema.h"

void *yaml_parse(const Schema *schema, const char *text, gsize length, const char *name,
                 GError **error);
void *yaml_load(const Schema *schema, const char *path, GError **error);

/* Writes the fields that have a value, each under its comment. */
char *yaml_dump(const Schema *schema, const void *object);
