/* Finds one symptom in some output, and makes the signature of what it found. */
#pragma once

#include "base/pattern.h"
#include "log/symptoms.h"

typedef struct {
    const Symptom *symptom;
    const char *line; /* The symptom starts here, in the output that was searched. */
    char *window;     /* This copy of its first few lines is what `match` points into. */
    Match match;
} Sighting;

void sighting_clear(Sighting *sighting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sighting, sighting_clear)

/* Finds the first occurrence in text. A sighting may be used again for another search. */
bool sighting_find(const Symptom *symptom, const char *text, Sighting *sighting);

char *sighting_signature(const Sighting *sighting, char *const *frames);

/* Returns the lines that matched, and those of the top frames. */
char *sighting_message(const Sighting *sighting, char *const *frames);
