/* This module writes a bundle's README.md. Its sections are the fields of intel/compute-runtime's
 * form for a Linux driver issue, so that each can be pasted there. */
#pragma once

#include "bundle/specimen.h"

/* files are the bundle's own, and output is what the failing step printed. */
char *readme_write(const Specimen *specimen, char *const *files, const char *output);
