/* Makes the configure command: CI's options, as this commit and this machine can take
 * them. Whatever it has to drop or add is noted as a difference from CI. */
#pragma once

#include "toolchain/tree.h"

typedef struct {
    char *script;   /* the path of the project's configure script, or NULL for CMake */
    GStrv words;    /* This machine can take these options. */
    GStrv supplied; /* Added, to meet the build's needs. They are no difference from CI. */
} ConfigureOptions;

ConfigureOptions *options_adapt(const Context *context, const BuildTree *tree, GError **error);
void configure_options_free(ConfigureOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfigureOptions, configure_options_free)

/* Returns CI's options as words for CMake, or NULL if the tree's script does not say what they are.
 * Without `all_backends`, those for SDKs that the failure does not need are left out. */
GStrv options_as_cmake_gets_them(const Context *context, const BuildTree *tree, bool all_backends);

bool options_failure_is_in_building(const Task *task);

/* Another compiler than CI's warns of other things, which must not stop the build before a test. */
bool options_turn_werror_off(const Task *task, const HostCompiler *compiler);

/* In these, `refused` names the options that this commit's script was seen to refuse. Each is given
 * under its other name, if the profile has one, or else left out. */
GStrv options_command(const Context *context, const BuildTree *tree,
                      const ConfigureOptions *options, char *const *refused);
void options_note_differences(const Context *context, const BuildTree *tree,
                              const ConfigureOptions *options, char *const *refused);
