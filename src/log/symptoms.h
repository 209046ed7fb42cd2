/* The table of what programs print when they fail. */
#pragma once

#include "log/failure.h"

typedef enum {
    SYMPTOM_VERBATIM = 1 << 0,  /* the capture is source text, so its numbers matter */
    SYMPTOM_FRAMES = 1 << 1,    /* the top frames of the stack that follows join the signature */
    SYMPTOM_REPEATS = 1 << 2,   /* may occur several times, in an order that varies */
    SYMPTOM_FILECHECK = 1 << 3, /* judges a program's output */
    SYMPTOM_SILENT = 1 << 4,    /* a fault even in a test that exits 0 */
    SYMPTOM_WEAK = 1 << 5,      /* counts only in the output of a test known to have failed */
    SYMPTOM_COMPLAINT = 1 << 6, /* any line that sounds like a failure, so it may be harmless */
    SYMPTOM_LONG = 1 << 7,      /* the pattern needs more than the usual few lines */
    SYMPTOM_ADDED = 1 << 8,     /* release 1.0.0 lacked this row */
} SymptomFlags;

typedef struct {
    Kind kind;
    const char *hint; /* at least 6 bytes that the first line holds */
    const char
        *pattern; /* from that line on; its groups make the signature, its lines the message */
    unsigned flags;
} Symptom;

/* The earlier row wins. The last one has no pattern. */
extern const Symptom symptoms[];

/* Whether text holds any row's hint. Nearly every line of a log ends here. */
bool symptoms_hinted(const char *text, size_t length);
