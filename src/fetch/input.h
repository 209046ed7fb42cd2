/* The logs in a file, which may be plain, compressed, a run's zip, or the output
 * of `gh run view --log`. */
#pragma once

#include "log/log.h"

/* Returns one Log for each job, and at least one. The path is "-" for standard input. Errors call
 * the file by its label. */
GPtrArray *input_read_logs(const char *path, const char *label, GError **error);
