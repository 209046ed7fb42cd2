/* Writes a bundle's README.md. Its sections are the fields of intel/compute-runtime's
 * form for a Linux driver issue, so that each can be pasted there. */
#pragma once

#include "bundle/failed_test.h"

/* files are the bundle's own, and output is what the failing step printed. */
char *readme_write(const FailedTest *failed, char *const *files, const char *output);
