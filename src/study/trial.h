/* What explain, bisect and --baseline share. */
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
