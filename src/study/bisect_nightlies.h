/* A nightly takes a download where a commit takes a build, so `bisect --nightlies` first searches
 * those. */
#pragma once

#include "study/bisector.h"

/* Cuts a line of Commits down to what lies between a good nightly and a bad one. */
bool bisect_narrow_by_nightlies(const Bisector *bisector, GPtrArray *line, GError **error);
