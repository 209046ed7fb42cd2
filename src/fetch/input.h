/* Reads the logs in a file: plain, compressed, a run's zip, or `gh run view --log`. */
#pragma once

#include "log/log.h"

/* One Log per job, never none. path is "-" for standard input; label names it in errors. */
GPtrArray *input_read_logs(const char *path, const char *label, GError **error);
