/* The googletest cases inside one test, as when ctest runs a whole binary against a match file. */
#pragma once

#include "log/gtest.h"

/* Sets `cases` and `passed_cases` from a test's output and the reader that went
 * through it. Cases that the output lists as expected to fail are left out. */
void cases_read(const char *output, const GtestReader *reader, Failure *failure);

/* Returns the names of the cases that the output shows as skipped. */
GStrv cases_skipped_in(const char *output);

/* Returns the cases that --gtest_list_tests printed, but for disabled ones. */
GStrv cases_listed_in(const char *listing);

/* When a global environment skips, googletest starts no case, and yet counts them all as passed. */
bool cases_never_started_in(const char *output);

/* Returns the words that tell a case's parameter from others, which its address does not. */
char *case_parameter_words(const char *printed);

/* Returns how many cases the output shows passing, by name or in a total. */
gint64 cases_passed_in(const char *output, const GtestReader *reader);

/* Unified Runtime names a case Suite.Case/PLATFORM___DEVICE, and then any parameter. Returns the
 * text with `*` for all of that after the slash, which makes a filter that works on any machine. */
char *case_without_device(const char *text);
bool case_names_device(const char *name);

/* Returns the one of these cases that is the named one on some device, or NULL. */
const char *case_counterpart(const char *name, char *const *candidates);

/* Two lists of cases, sorted by where each case occurs. */
typedef struct {
    GStrv shared, only_first; /* These have the names of the first list. */
    GStrv only_second;
} CaseOverlap;

/* A case's name may hold its device, so cases of two machines pair up by the rest of the name. */
CaseOverlap cases_overlap(char *const *first, char *const *second);
void case_overlap_clear(CaseOverlap *overlap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseOverlap, case_overlap_clear)
