/* A command with no argument goes on with the recipe of the last one that had a recipe, and with
 * its options. The replays that a command makes for its own sake do not count. */
#pragma once

#include "cli/cli.h"

typedef struct {
    char *recipe;    /* as it ran, with its overrides; NULL for a log that was only inspected */
    char *directory; /* where the command was typed */

    /* What it was made from. Paths are absolute, and a stream leaves no argument. */
    char *argument;
    gint64 modified; /* the time of its file, or 0 for an address */
    char *job, *build_log, *profile;
    GStrv tests;
} LastRecipe;
SCHEMA_DECLARE(LastRecipe, last_recipe)

/* NULL if there is none. */
LastRecipe *last_recipe_load(void);

bool last_recipe_can_be_read(const LastRecipe *last);
bool last_recipe_is_edited(const LastRecipe *last);

/* Gives the options what the recipe was made from, where the user has typed nothing else. */
void last_recipe_fill_in(const LastRecipe *last, Options *options);

/* These keep the recipe that a command was given, or one that it wrote. Only a command's first call
 * counts. A failure is ignored, since the command has given its answer. */
void last_recipe_keep(const Options *options);
void last_recipe_keep_log(const Options *options); /* unless the last recipe is of that log */
void last_recipe_keep_file(const char *path);
