/* Reads what lit reports of one test, in its old, current and external-shell formats. */
#pragma once

#include "log/excerpt.h"
#include "log/failure.h"

/* Adds the failures of a block: one, or one per case of a googletest shard. code is lit's FAIL,
 * TIMEOUT, XPASS or UNRESOLVED; it and test are NULL for a block that lost its header. */
void lit_block_read(const Excerpt *text, const char *code, const char *test, gint64 line,
                    GPtrArray *failures);

/* The keys of the RUN lines that were really executed, one for each line. */
GStrv lit_block_commands(const Excerpt *text);

/* The text of the last of them, or NULL. */
char *lit_block_last_command(const Excerpt *text);

/* A failure of which only lit's code and name are known. */
Failure *lit_failure_from_name(const char *code, const char *test, gint64 line);
