/* The facts that stand in or beside a report, and that its signature leaves out. They tell apart
 * two faults that end in the same words. */
#pragma once

#include "failure/symptom_match.h"

/* Completes a failure that has the kind, signature and message of this sighting in the output. */
void details_read(const char *output, const SymptomMatch *sighting, Fault *fault);

/* Looks in the report and at the end of the output. The sighting may be NULL. */
void details_read_missing_file(const char *output, const SymptomMatch *sighting, Fault *fault);

/* These add one entry, in the form in which it is compared. */
void details_add_trace(Fault *fault, const char *trace);
void details_add_remark(Fault *fault, const char *remark);
