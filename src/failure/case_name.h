/* Tells which googletest cases of two machines are the same case, although their names and
 * parameters hold a device or an address. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns the words that tell a case's parameter from others, which its address does not. */
char *case_parameter_words(const char *printed);

/* Unified Runtime names a case Suite.Case/PLATFORM___DEVICE, and then any parameter. Returns the
 * text with `*` for all of that after the slash, which makes a filter that works on any machine. */
char *case_without_device(const char *text);
bool case_names_device(const char *name);

/* Returns how many platforms or devices came before the case's own, as far as its name shows. */
gint64 case_place_of_device(const char *name);

/* Returns the name with `*` for the number of its parameter or type. */
char *case_without_number(const char *name);

/* Returns the one of these cases that is the named one on some device, or NULL. */
const char *case_counterpart(const char *name, char *const *candidates);

/* Two lists of cases, sorted by where each case occurs. */
typedef struct {
    GStrv shared, only_first;    /* These have the names of the first list. */
    GStrv partners, only_second; /* Each partner is the second list's name of a shared case. */
} CaseOverlap;

/* A case's name may hold its device, so cases of two machines pair up by the rest of the name. */
CaseOverlap cases_overlap(char *const *first, char *const *second);
void case_overlap_clear(CaseOverlap *overlap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseOverlap, case_overlap_clear)
