/* This module lists every option of the command line: the commands' own, and one for each factor.
 */
#pragma once

#include "cli/cli.h"
#include "recipe/option_value.h"

typedef struct {
    OptionSet set;
    size_t offset; /* This is the place of its value in Options. */
    OptionSyntax syntax;
} OptionSpec;

/* The list ends with a nameless one. */
const OptionSpec *option_specs(void);

#define SPECS_EACH(spec) for (const OptionSpec *spec = option_specs(); spec->syntax.name; spec++)
