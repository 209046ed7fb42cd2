/* Lets lit's configuration remember what the compiler answered to its probes. */
#pragma once

#include "runner/bench.h"

/* Returns the words that go before lit.py, or before a script of ours that starts it. */
GStrv lit_probes_python(const Bench *bench, GError **error);
