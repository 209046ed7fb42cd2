/* Finds one symptom in some output, and makes the signature of what it found. */
#pragma once

#include "base/pattern.h"
#include "failure/symptoms.h"

typedef struct {
    const Symptom *symptom;
    const char *line; /* The symptom starts here, in the output that was searched. */
    char *window;     /* This copy of its first few lines is what `match` points into. */
    Match match;
} SymptomMatch;

void symptom_match_clear(SymptomMatch *sighting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SymptomMatch, symptom_match_clear)

/* Finds the first occurrence in text. A sighting may be used again for another search. */
bool symptom_match_find(const Symptom *symptom, const char *text, SymptomMatch *sighting);

char *symptom_match_signature(const SymptomMatch *sighting, char *const *frames);

/* Returns the lines that matched, and those of the top frames. */
char *symptom_match_message(const SymptomMatch *sighting, char *const *frames);
