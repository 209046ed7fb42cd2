/* This module lists every option of the command line: the commands' own, and one for each factor.
 */
#pragma once

#include "cli/cli.h"
#include "recipe/factor.h"

typedef struct {
    OptionSet set;
    size_t offset; /* This is the place of its value in Options. */
    OptionSyntax syntax;
} OptionSpec;

/* A command that takes one of these sets takes the options of that group of factors. */
extern const OptionSet option_set_of_group[GROUP_COUNT];

/* The list ends with a nameless one. */
const OptionSpec *option_specs(void);

#define SPECS_EACH(spec) for (const OptionSpec *spec = option_specs(); spec->syntax.name; spec++)
