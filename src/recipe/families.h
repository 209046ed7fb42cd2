/* What a recipe keeps of a job's family: how its tests were built, and on which devices. */
#pragma once

#include "recipe/recipe.h"

/* The values of the E2E suite's lit parameter that splits building from running. */
#define TEST_MODE "test-mode"
#define BUILD_ONLY "build-only"
#define RUN_ONLY "run-only"

/* Completes a recipe that already has the job's failures and settings. */
void families_distil(Recipe *recipe, const Job *job, const Profile *profile);

/* Changes when anything does that decides how the test binaries are built, toolchain aside. */
char *families_binaries_digest(const Recipe *recipe);

/* A Unified Runtime job builds only its own adapter. This adds the one for the device that the
 * user typed, which may be NULL, and the program that lists an adapter's devices. */
void families_build_for_device(Recipe *recipe, const char *typed);

/* Holds the recipe's `test_build` to the policy for options and lit's parameters. */
bool families_screen(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error);
