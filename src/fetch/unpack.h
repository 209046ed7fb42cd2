/* This module unpacks the archives that strangers have made. */
#pragma once

#include "base/error.h"

/* Unpacks a zip or tarball into a new directory. Nothing lands or points outside it, and
 * owners and setuid bits are dropped. A damaged or hostile archive is an ERROR_INPUT. */
bool unpack(const char *path, const char *directory, GError **error);
