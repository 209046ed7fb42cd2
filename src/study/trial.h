/* A trial is one replay within a study. This module holds what the studies share about them. */
#pragma once

#include "replay/replay.h"

/* Narrows a recipe to the test that decided a result. Where CI's log could not identify the
 * failure, the local one takes its place, so that later trials are held to a signature. */
void trial_hold_failure(Recipe *recipe, const Result *reproduced);

/* A prebuilt toolchain can differ from a source build for reasons of its own, such as CI's
 * compiler. This repeats a trial from source, and sets *doubt unless that gives the same verdict.
 */
bool trial_control(const Recipe *recipe, const Overrides *overrides, Verdict prebuilt, char **doubt,
                   GError **error);

/* Replays the parent of the result's commit, or `rev`, and fills in result->baseline. */
bool trial_baseline(const Recipe *recipe, const Overrides *overrides, const char *rev,
                    Result *result, GError **error);

/* Returns a text that changes when the toolchain, driver or compiler of the overrides, one of these
 * other toolchains, or this machine's libraries do. Steps are resumed only while it stays. */
char *trial_state_of_tools(const Overrides *overrides, char *const *toolchains);

/* A study's trials share their compiled tests in a directory, which lasts until this is freed. */
typedef struct SharedTests SharedTests;

/* Makes that directory, and names it in the overrides. */
SharedTests *trial_share_tests(Overrides *overrides, GError **error);
void shared_tests_free(SharedTests *shared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedTests, shared_tests_free)
