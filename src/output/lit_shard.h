/* Reads the block in which lit reports a googletest binary, or one shard of it. */
#pragma once

#include "failure/failure.h"
#include "output/lit_transcript.h"

bool lit_shard_is_in(const Excerpt *block);

/* Adds a failure for each case that the block shows failing, and returns whether there was one.
 * `shard` is the failure of the block as a whole, and gets the name of its program. */
bool lit_shard_read(const Excerpt *block, const LitTranscript *transcript, Failure *shard,
                    GPtrArray *failures);
