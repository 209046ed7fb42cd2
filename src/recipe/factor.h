/* A factor is one thing about a replay that the user can change: the commit, the compiler, a
 * variable, the device. Each is one row of the table in factor_table.c. From that row come its
 * command-line option, its form in `--vary`, its part in `explain`, its row in the table of
 * differences from CI, and its spelling in each command that cirepro prints. */
#pragma once

#include "recipe/option_value.h"
#include "recipe/overrides.h"

/* A command takes the options of some of these groups. */
typedef enum {
    GROUP_NONE,    /* Only studies set the factor. */
    GROUP_SOURCE,  /* It names the user's clone. */
    GROUP_SETUP,   /* It says how the tests are built, or where they run. */
    GROUP_RUNTIME, /* It decides which devices there are, so `devices` takes it too. */
    GROUP_REV,     /* It chooses the commit. */
    GROUP_CHANGE,  /* It changes the commit's files. */
    GROUP_REPEATS, /* It says how often a test runs. */
    GROUP_BUDGET,
    GROUP_BISECT,
    GROUP_COUNT
} FactorGroup;

/* This says what a saved recipe keeps of a factor; saved.h explains how. */
typedef enum {
    KEEP_VALUE,   /* The recipe holds its value, unless that names a file or a program. */
    KEEP_HERE,    /* Only this machine keeps it, and elsewhere its loss is a doubt. */
    KEEP_IF_HERE, /* Only this machine keeps it, and another can do without it. */
    KEEP_NOTHING, /* It has no bearing on the verdict, or is for each user to say. */
} Keeping;

typedef struct Factor Factor;

/* A setting is a factor with a value, such as `compiler` and `gcc`, or `env.UR_L0_DEBUG` and `1`.
 */
typedef struct {
    char *factor;
    char *value;
    char *reason; /* `explain` says here why it could not decide on the setting. */
} Setting;
SCHEMA_DECLARE(Setting, setting)

struct Factor {
    Field field; /* This is its member of Overrides. A nameless one ends the table. */
    FactorGroup group;
    OptionSyntax option; /* Its name is NULL if the factor has no option. */

    /* This names it in `--vary` and in results. One that ends in a dot takes a name after it. */
    const char *name;

    /* This sets a value from `--vary`, where `item` is the name after the dot. It is NULL if the
     * factor cannot be varied. */
    bool (*vary)(const Factor *factor, const char *item, const char *value, Overrides *overrides,
                 GError **error);

    /* This writes it into a recipe. It is NULL if recipes have no field for it. */
    void (*apply)(const Overrides *overrides, const Profile *profile, Recipe *recipe);

    /* This adds the Settings in which a recipe departs from the project's defaults. */
    void (*list)(const Factor *factor, const Recipe *recipe, GPtrArray *settings);

    /* This undoes one of those, for `explain`. */
    void (*reset)(const Setting *setting, Overrides *overrides);

    Keeping keeping;
    const char *rival; /* When this other option is typed, it displaces a value that was kept. */

    bool compared; /* Its settings are rows of the table of differences. */
    bool rebuilds; /* Changing it needs a source build. */
};

extern const Factor factor_table[];

#define FACTORS_EACH(factor) for (const Factor *factor = factor_table; factor->field.name; factor++)

/* Finds the row for a name such as `device` or `env.UR_L0_DEBUG`, or returns NULL. */
const Factor *factor_named(const char *name);

/* Sets one value of a factor, as `--vary` names it. */
bool factor_vary(const char *name, const char *value, Overrides *overrides, GError **error);

/* Writes into a recipe the overrides that it has fields for. */
void factors_apply(const Overrides *overrides, const Profile *profile, Recipe *recipe);

/* Returns the Settings in which a recipe departs from the project's defaults. */
GPtrArray *factors_list(const Recipe *recipe);

/* Returns the options that would give these overrides again, for a command that we print. */
GStrv factors_spell(const Overrides *overrides);

void settings_add(GPtrArray *settings, const char *factor, const char *value, const char *reason);
