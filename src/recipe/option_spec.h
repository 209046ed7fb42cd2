/* An option of the command line: reading its text into the member that holds it, and spelling that
 * member as text again. Factors and the commands' own options share this. */
#pragma once

#include "base/schema.h"

typedef enum {
    FORM_PLAIN, /* The member's type says it all: a bool is a flag, and words may be repeated. */
    FORM_FILE,  /* one that exists, made absolute */
    FORM_DIRECTORY, /* likewise */
    FORM_TIME,      /* such as 90s or 2h, held as seconds */
} ValueForm;

typedef struct {
    Field field;       /* its member of the `object` below; an enum's names are its choices */
    unsigned set;      /* the bit of the commands that take it; 0 for all */
    const char *name;  /* without dashes */
    const char *value; /* stands for the value in the help, as DIR does */
    const char *help;
    ValueForm form;
    const char *pattern;  /* what the value must match, */
    const char *expected; /* and that in words, where `value` does not say it */
    char letter;
    char *(*implied)(void); /* gives the value, where that may be left out */
    unsigned writes;        /* the FileKind of an output */
} OptionSpec;

/* `value`, or the choices as cold|warm. NULL for a flag. */
char *option_spec_value(const OptionSpec *spec);

bool option_spec_read(const OptionSpec *spec, const char *text, void *object, GError **error);

/* The text of each value that the object holds; NULL if none. A flag that is set has one, empty. */
GStrv option_spec_texts(const OptionSpec *spec, const void *object);
bool option_spec_is_set(const OptionSpec *spec, const void *object);

void option_spec_clear(const OptionSpec *spec, void *object);

/* Adds the words that would set the member as it is. */
void option_spec_spell(const OptionSpec *spec, const void *object, GStrv *words);
