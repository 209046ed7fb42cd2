/* The rule for every file that the user names as an output. It never replaces an input, another
 * output, a read-only file, or one of our files of another kind. */
#pragma once

#include "cli/cli.h"

/* Holds each option that writes to the rule, so that a mistake is found before an hour's build. It
 * also expands a leading ~/, and turns the file that standard output goes to into "-". */
bool destinations_check(const CliCommand *command, Options *options, GError **error);
