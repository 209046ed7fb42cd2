/* Names the fault in some output. CI's log and local runs both come through here. */
#pragma once

#include "log/excerpt.h"
#include "log/failure.h"

typedef enum {
    EVIDENCE_TEST,      /* the output of a test that failed with failure->status */
    EVIDENCE_FILECHECK, /* the same, but only FileCheck failed: what it quotes may be intended */
    EVIDENCE_LOOSE,     /* anything that a log holds */
    EVIDENCE_PASSED,    /* the output of a test that passed under a checker */
} Evidence;

/* Sets the kind, signature, message, place and line from the best symptom at or after the offset.
 * False when there is none; a failed test then gets what its status alone says. */
bool diagnose(const Excerpt *output, size_t offset, Evidence evidence, Failure *failure);

/* Sets failure->complaint from the end of a program's output, unless the signature says the same.
 */
void diagnose_complaint(const char *output, Failure *failure);
