/* Gives a source build or an overlay its build tree, with the sources checked out and
 * nothing left of other commits or of earlier tests. */
#pragma once

#include "toolchain/tree.h"

/* Trees with equal identities differ only in their commit, so one can be reused for the other.
 * `tool` is the toolchain that the project is built with, or NULL. */
char *prepare_identity(const Context *context, const HostCompiler *compiler, const Toolchain *tool);

/* `contents` are as for workspace_open. */
BuildTree *prepare_open(const Context *context, const Tree *source, const HostCompiler *compiler,
                        const Toolchain *tool, const char *contents, GError **error);

/* The tree must not be shared. */
bool prepare_check_out(const Context *context, const BuildTree *tree, GError **error);
