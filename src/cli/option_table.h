/* Every option: its name, its commands, where its value goes, and its help. */
#pragma once

#include "cli/cli.h"

typedef enum {
    VALUE_FLAG,
    VALUE_TEXT,
    VALUE_OPTIONAL,
    VALUE_FILE,
    VALUE_DIRECTORY,
    VALUE_LIST,
    VALUE_COUNT,
    VALUE_NUMBER,
    VALUE_SECONDS,
    VALUE_CHOICE
} ValueType;

typedef struct {
    const char *name;
    OptionSet set;
    ValueType type;
    size_t offset;
    const char *value; /* for a choice, its names in the order of their enum, from 1 */
    const char *help;
    const char *pattern;
    char letter;
} OptionSpec;

extern const OptionSpec option_specs[]; /* ends with a nameless one */

#define SPECS_EACH(spec) for (const OptionSpec *spec = option_specs; spec->name; spec++)
