/* Where a prebuilt toolchain comes from, and whether one can serve. CI's artifact is the very one
 * that the job ran. A nightly is of another commit and has assertions on, so it is a substitute,
 * unless CI itself downloaded it. */
#pragma once

#include "source/sources.h"
#include "toolchain/download.h"

/* Whether the options or the host compiler are other than CI's. */
bool origin_changes_options(const Task *task);

/* Why no prebuilt toolchain can stand for the code under test, or NULL if one can. */
const char *origin_obstacle(const Task *task, const Sources *sources);

/* Whether there is such an obstacle, or a study wants a build of its own. */
bool origin_needs_build(const Task *task, const Sources *sources);

/* Whether trouble in getting a toolchain must end the command. Hours of building are no answer to a
 * cut connection or a full disk. */
bool origin_must_stop_for(const GError *trouble);

/* Whether this replay may come to run CI's artifact. */
bool origin_may_be_artifact(const Task *task, const Sources *sources);

/* These give a toolchain to be used as it is, and note how it compares with CI's. */
Toolchain *artifact_obtain(const Context *context, const Sources *sources, GError **error);
Toolchain *nightly_obtain(const Context *context, const Sources *sources, GError **error);

/* Gives one to build on, and notes nothing. */
Toolchain *artifact_open(const Context *context, const Sources *sources, GError **error);

/* The nearest to a date (YYYY-MM-DD), or to CI's run if that is NULL. Not for a dry run. */
Prebuilt *nightly_find(const Task *task, const Sources *sources, const char *date, GError **error);
