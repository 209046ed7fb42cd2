/* An origin is a place that a ready toolchain can come from, such as CI's artifact or a nightly.
 * Each is one file, and one row of the table in origin.c. */
#pragma once

#include "source/sources.h"
#include "toolchain/toolchain.h"

typedef struct {
    Origin origin; /* This is the value of --from that asks for it. */

    /* This returns its toolchain, or fails with the reason why it has none. */
    Toolchain *(*obtain)(const Context *context, const Sources *sources, GError **error);

    /* This is asked instead when the user chose no origin. It may pass, by returning NULL with no
     * error; the next row is then asked, and after the last comes a source build. It is NULL for
     * an origin that must be asked for. */
    Toolchain *(*volunteer)(const Context *context, const Sources *sources, GError **error);
} ToolchainOrigin;

/* Sets *toolchain to the ready one that this replay should use, or to NULL if there is none. */
bool origin_provide(const Context *context, const Sources *sources, Toolchain **toolchain,
                    GError **error);

/* Tells whether the options or the host compiler are other than CI's. */
bool origin_changes_options(const Task *task);

/* Tells whether no prebuilt toolchain can serve as it is. */
bool origin_needs_build(const Task *task, const Sources *sources);

/* Tells whether an origin's trouble must end the command. Hours of building are no answer to a cut
 * connection or a full disk. */
bool origin_must_stop_for(const GError *trouble);

/* Tells whether this replay may come to run CI's artifact. */
bool origin_may_be_artifact(const Task *task, const Sources *sources);
