/* Names the fault in some output. CI's log and local runs both come through here. */
#pragma once

#include "failure/excerpt.h"
#include "failure/symptoms.h"

typedef enum {
    EVIDENCE_TEST,      /* It is the output of a test that failed, with the failure's ending. */
    EVIDENCE_FILECHECK, /* Only FileCheck failed, so what it quotes may be intended. */
    EVIDENCE_LOOSE,     /* It is anything that a log holds. */
    EVIDENCE_PASSED,    /* It is the output of a test that passed under a checker. */
} Evidence;

/* Fills in what the test printed, from the best symptom at or after the offset. Returns false when
 * there is none; a failed test then gets what its ending alone says. */
bool diagnose(const Excerpt *output, size_t offset, Evidence evidence, Failure *failure);

/* Returns a Failure for each symptom in a message, with the best first. */
GPtrArray *diagnose_each(const char *message);
