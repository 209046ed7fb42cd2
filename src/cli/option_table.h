/* Every option of the command line: the commands' own, and one for each factor. */
#pragma once

#include "cli/cli.h"

/* What an option writes, or what a file that it would replace holds. */
typedef enum {
    FILE_NONE,
    FILE_RESULT,
    FILE_MATRIX,
    FILE_TRIAGE,
    FILE_BISECTION,
    FILE_JOB,
    FILE_HTML,
    FILE_JUNIT,
    FILE_PATCH,
    FILE_ISSUE,
    FILE_COMMENT,
    FILE_RECIPE,
    FILE_OTHER, /* a profile, a matrix file, or anything else with a `version` */
    FILE_DIRECTORY,
    FILE_KIND_COUNT
} FileKind;

/* The list ends with a nameless one. */
const OptionSpec *option_specs(void);

bool option_applies(const OptionSpec *spec, const CliCommand *command);

#define SPECS_EACH(spec) for (const OptionSpec *spec = option_specs(); spec->name; spec++)
