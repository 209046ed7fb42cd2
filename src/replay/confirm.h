/* Settles by experiment what comparing two failures leaves open. It counts the runs of
 * one batch, and keeps those whose verdict is not certain. When the batch has run, it runs a
 * control for each such test, and the test once more if some of its words may vary. Then it judges
 * those runs again. A certain verdict costs no further run. */
#pragma once

#include "replay/failing_line.h"
#include "runner/runner.h"

typedef struct Confirmation Confirmation;

Confirmation *confirmation_new(const Bench *bench, Provenance provenance);
void confirmation_free(Confirmation *confirmation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Confirmation, confirmation_free)

/* Counts a run in the test's result, as far as it can be judged now. It owns `seen`, and returns
 * whether the verdict of each of the test's runs so far is certain. */
bool confirmation_count(Confirmation *confirmation, const Failure *test, TestResult *result,
                        Observation *seen);

/* Runs the experiments, and corrects the results. */
bool confirmation_finish(Confirmation *confirmation, GError **error);
