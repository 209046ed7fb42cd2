/* This module reads what the name of a lit test says of it. */
#pragma once

#include "failure/failure.h"

/* Returns a failure of which only lit's code and name are known. */
Failure *lit_failure_from_name(const char *code, const char *test, gint64 line);
