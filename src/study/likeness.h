/* This module tells what in a matrix's cells is one thing under two names, and what only looks
 * alike. The lists here hold Results. */
#pragma once

#include "result/result.h"

/* Returns the first cell's name for this driver, which OpenCL and Level Zero number differently. */
const char *likeness_driver_name(const GPtrArray *cells, const char *version);

/* Returns the causes for which the cells fail, if their verdicts alone would hide that there are
 * several. Otherwise it returns NULL. */
GStrv likeness_hidden_causes(const GPtrArray *cells);
