/* Lets lit's configuration remember what the compiler answered to its probes. */
#pragma once

#include "runner/bench.h"

/* Returns the words that go before lit.py, or before a script of ours that starts it. The lock
 * keeps the answers from being pruned, and stays NULL if none are kept. */
GStrv lit_probes_python(const Bench *bench, Lock **in_use, GError **error);
