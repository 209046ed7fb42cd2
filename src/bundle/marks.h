/* A bundle's script cannot compute a signature. It looks for marks instead: patterns for
 * `grep -E`, which keep those words of a failure's message that its signature keeps. */
#pragma once

#include "log/failure.h"

/* Returns a pattern for each telling line of the message, or NULL if there is no signature. */
GStrv marks_of(const Failure *failure);
