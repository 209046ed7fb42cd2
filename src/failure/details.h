/* The facts that stand in or beside a report, and that its signature leaves out. They tell apart
 * two faults that end in the same words. */
#pragma once

#include "failure/symptoms.h"

/* Completes a failure that has the kind, signature and message of this match in the output. */
void details_read(const char *output, const SymptomMatch *found, Fault *fault);

/* Looks in the report and at the end of the output. The match may be NULL. */
void details_read_missing_file(const char *output, const SymptomMatch *found, Fault *fault);

/* Add one entry, in the form in which it is compared. */
void details_add_trace(Fault *fault, const char *trace);
void details_add_remark(Fault *fault, const char *remark);
