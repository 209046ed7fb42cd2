/* What the name of a test or of a googletest case says: its parts, its device, and which name it
 * has on another machine. */
#pragma once

#include "device/device.h"

/* lit calls a test "SUITE :: PATH". Where it runs a googletest binary, the path ends in
 * "./PROGRAM/Suite/Case" or "./PROGRAM/SHARD/SHARDS". The parts borrow from the name. */
typedef struct {
    const char *name;
    bool under_lit;
    size_t suite_length; /* of the name's start that is lit's suite */
    const char *path;    /* in that suite; the whole name of any other test */
    const char *program; /* NULL unless lit ran a googletest binary */
    size_t program_length;
    const char *in_program; /* the case or the shard, as lit spells it */
    gint64 shard, shards;   /* 0 shards for anything but a shard */
} TestId;

TestId test_id(const char *name); /* A NULL name is an empty one. */

/* Whether both are of one lit suite, or neither is lit's. */
bool test_ids_share_suite(TestId a, TestId b);

/* These return new strings, or NULL where the name has no such part. The case is a filter. */
char *test_id_suite(TestId id);
char *test_id_program(TestId id);
char *test_id_case(TestId id);

/* Returns lit's name for another path of the same suite, and for a case that ran in a shard. */
char *test_id_sibling(TestId id, const char *path);
char *test_id_case_of_shard(TestId shard, const char *test_case);

/* Unified Runtime puts the backend into the names of its tests. */
void test_name_read_device(const char *name, Device *device);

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
