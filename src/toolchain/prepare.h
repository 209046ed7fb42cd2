/* Gives a source build or an overlay its build tree, checked out and configured. One that served
 * another commit or earlier tests comes out as a fresh one would. */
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

/* Returns what the configure step showed, and notes how the options differ from CI's. It has
 * passed, too, if the tree was configured like this already. */
Observation *prepare_configure(const Context *context, const BuildTree *tree, GError **error);

bool configure_failed_in_ci(const Task *task);

/* Returns the command that a tree was configured with. */
GStrv prepare_command(const Context *context, const BuildTree *tree, GError **error);

/* Notes the differences for a tree that is built already, and so is not configured again. */
bool prepare_note_differences(const Context *context, const BuildTree *tree, GError **error);
