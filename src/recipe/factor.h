/* A factor is one thing about a replay that the user can change: the commit, the compiler, a
 * variable, the device. Each is one row of factor_table.c. From that row come its option, its form
 * in `--vary`, its place in a recipe, its part in `explain` and `provoke`, its row among the
 * differences from CI, and its spelling in each command that cirepro prints. */
#pragma once

#include "recipe/option_spec.h"
#include "recipe/overrides.h"

/* A command takes some of these sets of options, and cli.h adds more. */
enum {
    TAKES_SOURCE = 1 << 0,     /* the user's clone */
    TAKES_SETUP = 1 << 1,      /* how the tests are built, and where they run */
    TAKES_RUNTIME = 1 << 2,    /* what decides which devices there are */
    TAKES_CONDITIONS = 1 << 3, /* neighbours and noise */
    TAKES_REV = 1 << 4,
    TAKES_CHANGE = 1 << 5, /* edits to the commit's files */
    TAKES_REPEATS = 1 << 6,
    TAKES_BUDGET = 1 << 7,
    TAKES_BISECT = 1 << 8,
};

/* What a saved recipe keeps of a factor; saved.h explains how. */
typedef enum {
    KEEP_VALUE,   /* its value, unless that names a file or a program */
    KEEP_HERE,    /* Only this machine keeps it, and elsewhere its loss is a doubt. */
    KEEP_IF_HERE, /* Only this machine keeps it, and another can do without it. */
    KEEP_NOTHING, /* It has no bearing on the verdict, or is for each user to say. */
} Keeping;

/* A factor with a value, such as `compiler` and `gcc`, or `env.UR_L0_DEBUG` and `1`. */
typedef struct {
    char *factor;
    char *value;
    char *reason; /* why a study set it aside */
} Setting;
SCHEMA_DECLARE(Setting, setting)

typedef struct Factor Factor;
struct Factor {
    OptionSpec option; /* of a member of Overrides; nameless if nobody types it */
    const char *name; /* in `--vary` and in results; one that ends in a dot takes a name after it */
    size_t in_recipe; /* the offset of its twin in Recipe, or 0 if it has none */
    const char *usual; /* the value that undoes it; one that is listed needs this or `undo` */
    bool varies;       /* `--vary` takes it as the option does. */
    bool compared;     /* Its settings are rows among the differences. */
    bool rebuilds;     /* Changing it needs a source build. */
    Keeping keeping;
    const char *rivals; /* options that displace a kept value when they are typed */

    /* What is tried when a failure hides: these words, in this turn, where they suit the device. */
    struct {
        int turn;
        const char *values;
        bool (*suit)(const char *value, const Device *device);
    } guesses;

    /* For what the members above cannot say. `item` is the name after the dot. */
    bool (*vary)(const Factor *factor, const char *item, const char *value, Overrides *overrides,
                 GError **error);
    void (*apply)(const Overrides *overrides, const Profile *profile, Recipe *recipe);
    void (*list)(const Factor *factor, const Recipe *recipe, GPtrArray *settings);
    void (*undo)(const Setting *setting, Overrides *overrides);
};

extern const Factor factor_table[];

#define FACTORS_EACH(factor)                                                                       \
    for (const Factor *factor = factor_table; factor->option.name; factor++)

/* The row for a name such as `device` or `env.UR_L0_DEBUG`, or NULL. */
const Factor *factor_named(const char *name);

/* Sets one value of a factor, as `--vary` names it. */
bool factor_vary(const char *name, const char *value, Overrides *overrides, GError **error);

/* Adds a Setting of the factor. For one whose name ends in a dot, the text is NAME=VALUE. */
void factor_add_setting(const Factor *factor, const char *text, GPtrArray *settings);

/* Writes into a recipe the overrides that it has fields for. */
void factors_apply(const Overrides *overrides, const Profile *profile, Recipe *recipe);

/* The Settings in which a recipe departs from the project's defaults. */
GPtrArray *factors_list(const Recipe *recipe);

/* The Settings that may bring out a failure which hides on this device, likeliest first. */
GPtrArray *factors_guess(const Device *device);

/* Unsets the neighbours, the noise, and the other guesses that a recipe can hold. */
void factors_forget_conditions(Overrides *overrides);

/* The options that would give these overrides again, for a command that we print. */
GStrv factors_spell(const Overrides *overrides);

/* Makes the overrides take away one of the Settings of factors_list(). */
void setting_undo(const Setting *setting, Overrides *overrides);
bool setting_needs_rebuild(const Setting *setting);

void settings_add(GPtrArray *settings, const char *factor, const char *value, const char *reason);
char *settings_in_words(const GPtrArray *settings);
