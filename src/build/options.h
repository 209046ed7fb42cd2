/* This module makes the configure command: CI's options, as this commit and this machine can take
 * them. Whatever it has to drop or add is noted as a difference from CI. */
#pragma once

#include "build/tree.h"

GStrv options_configure_command(const Context *context, const BuildTree *tree, GError **error);
