/* Makes a whole toolchain of a directory that holds only its rebuilt files, by adding the rest from
 * a prebuilt one. The rebuilt files come first, so nothing is ever written through a link into the
 * base. */
#pragma once

#include "base/error.h"

/* Adds each file of the base that the directory lacks, unless its path within the base matches one
 * of the globs. Files are hard links where they can be: a compiler finds its headers and libraries
 * from its own real path, so a symbolic link would lead it back to the base's. */
bool overlay_link_base(const char *directory, const char *base, char *const *left_out,
                       GError **error);

/* The name of a rebuilt library, such as libsycl.so.9, of which the base has only another major
 * version. NULL means that they all fit. */
char *overlay_find_other_version(const char *directory, const char *base);
