/* A replay may take a shortcut: an overlay on a toolchain with another compiler, or only some of a
 * suite's tools. CI's failure is an answer even then. Any other outcome might come of the shortcut,
 * so this module checks it, and builds the whole if it must. It is private to src/replay/. */
#pragma once

#include "result/result.h"

/* Replays, and returns the result that stands. */
Result *verify_partial_build(const Recipe *recipe, const Overrides *overrides, GError **error);

/* Returns overrides that test the tree without its change, by the kind of build that the change
 * had. They borrow from its result. */
Overrides *overrides_of_unchanged(const Recipe *recipe, const Overrides *overrides,
                                  const Result *changed);
