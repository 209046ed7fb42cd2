/* The few of a lit suite's tools that one test runs. */
#pragma once

#include "recipe/profile.h"
#include "toolchain/graph.h"

/* The words of a test's RUN lines, and of the definitions that those may use. */
GStrv tools_run_words(const char *test_source);

/* The targets that the words name or, by the profile's RunWords, need. Only what `whole`, the
 * suite's own targets, would build is taken, so a stray word never builds more than that. */
GStrv tools_for_words(const Graph *graph, char *const *whole, const GPtrArray *run_words,
                      char *const *words);

/* The programs and shared libraries that `whole` would build. Their paths are those of ninja. */
GStrv tools_of_whole(const Graph *graph, char *const *whole);
