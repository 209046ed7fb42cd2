/* Turns the block in which lit reports one test into failures. */
#pragma once

#include "failure/excerpt.h"
#include "failure/failure.h"

/* Returns a failure of which only lit's code and name are known. */
Failure *lit_failure_from_name(const char *code, const char *test, gint64 line);

/* Adds the failures of a block: one, or one per case of a googletest shard. `code` is lit's FAIL,
 * TIMEOUT, XPASS or UNRESOLVED. It and `test` are NULL for a block that lost its header. */
void lit_block_read(const Excerpt *text, const char *code, const char *test, gint64 line,
                    GPtrArray *failures);

/* Returns the keys of the RUN lines that were really executed, one for each line. */
GStrv lit_block_commands(const Excerpt *text);

/* Returns the text of those lines. */
GStrv lit_block_run_lines(const Excerpt *text);
