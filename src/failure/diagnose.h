/* Names the fault in some output. CI's log and local runs both come through here. */
#pragma once

#include "failure/excerpt.h"
#include "failure/symptoms.h"

/* Looks in the report and at the end of the output. The match may be NULL. */
void details_read_missing_file(const char *output, const SymptomMatch *found, Fault *fault);

/* Add one detail, in the form in which it is compared. */
void details_add_trace(Fault *fault, const char *trace);
void details_add_remark(Fault *fault, const char *remark);

typedef enum {
    OUTPUT_OF_FAILURE,   /* a test that failed, with the fault's ending */
    OUTPUT_OF_FILECHECK, /* one in which only FileCheck failed, so what it quotes may be intended */
    OUTPUT_OF_ANYTHING,  /* whatever a log holds */
    OUTPUT_OF_PASS,      /* a test that passed under a checker */
} OutputOrigin;

/* Fills in what the test printed, from the best symptom at or after the offset. Returns false when
 * there is none; a failed test then gets what its ending alone says. */
bool diagnose(const Excerpt *output, size_t offset, OutputOrigin origin, Fault *fault);

/* Returns a Failure for each symptom in a message, with the best first. */
GPtrArray *diagnose_each(const char *message);
