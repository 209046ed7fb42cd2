/* This module describes how an option is typed, reads the text of its value into the member that
 * holds it, and spells that member as text again. Factors and the commands' own options share it.
 */
#pragma once

#include "base/error.h"

/* Each says what is typed, and the C type that holds it. */
typedef enum {
    VALUE_FLAG,      /* nothing; bool */
    VALUE_TEXT,      /* any text; char * */
    VALUE_FILE,      /* a file that exists; char *, made absolute */
    VALUE_DIRECTORY, /* a directory that exists; char *, made absolute */
    VALUE_LIST,      /* any text, as often as wanted; GStrv */
    VALUE_COUNT,     /* a whole number from 1 up; gint64 */
    VALUE_NUMBER,    /* a number; double */
    VALUE_SECONDS,   /* a time such as 90s or 2h; double */
    VALUE_CHOICE,    /* one of the names in `value`; an enum, in which the first name is 1 */
} ValueType;

typedef struct {
    const char *name; /* It has no dashes before it. */
    ValueType type;
    const char *value; /* This stands for the value in the help, as DIR or cold|warm does. */
    const char *help;
    const char *pattern;  /* The value must match this, */
    const char *expected; /* which says so in words where `value` does not. */
    char letter;
    char *(*implied)(void); /* With this the value may be left out, and this returns it. */
} OptionSyntax;

bool option_value_read(const OptionSyntax *option, const char *text, void *member, GError **error);

/* Returns the text of each value that the member holds. A flag that is set has one, empty. */
GStrv option_value_texts(const OptionSyntax *option, const void *member);

/* Adds the words that would set the member as it is. It adds none for a member that is not set. */
void option_value_spell(const OptionSyntax *option, const void *member, GStrv *words);

/* Frees what the member holds. */
void option_value_clear(const OptionSyntax *option, void *member);
