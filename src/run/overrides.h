/* How one replay departs from its recipe. The user typed these, so they are trusted. */
#pragma once

#include "recipe/recipe.h"

typedef enum { FROM_ANY, FROM_ARTIFACT, FROM_NIGHTLY, FROM_SOURCE } Origin;
extern const char *const origin_names[4];

typedef struct {
    char *source, *rev, *patch;
    bool working_tree;
    bool keep_tests; /* E2E tests stay those of the recipe's commit */
    char *toolchain;
    Origin from;
    char *nightly;  /* the tag of the one that was built from rev */
    bool own_build; /* whatever the three above say, where the project is itself the toolchain */
    char *compiler;
    GStrv options, without; /* configure options to add, and the names of some to remove */
    GStrv environment;
    GStrv unset; /* variables, and lit parameters as lit.NAME */
    char *device, *driver;
    bool container, exact, yes;
    GStrv checks;
    gint64 emulate_devices;
    KernelCache kernel_cache;
    gint64 repeat, stress;
    gint64 enough; /* repeats stop at this many failures; 0: never */
    double budget, timeout;
    gint64 jobs;
    bool survey; /* only list the devices that could run it */
} Overrides;
SCHEMA_DECLARE(Overrides, overrides)

/* Sets a factor, as `--vary` names it. */
bool overrides_set(Overrides *overrides, const char *factor, const char *value, GError **error);

/* Those that say where things are on this machine, as options. */
GStrv overrides_typed(const Overrides *overrides);

/* Writes into a recipe those that it has fields for. */
void overrides_apply(const Overrides *overrides, const Profile *profile, Recipe *recipe);
