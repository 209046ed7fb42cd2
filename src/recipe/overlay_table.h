/* A profile's table of what can be rebuilt without the compiler, and laid over a prebuilt
 * toolchain. cirepro-profile(5) describes each field. */
#pragma once

#include "base/schema.h"

typedef struct {
    char *name;
    GStrv paths;               /* A change to one of these sources needs this part rebuilt. */
    GStrv targets, components; /* built and installed where the checkout has them */
    GStrv replaces;            /* The copy of the base leaves these files out. */
    GStrv not_for_tests;       /* tests that meet the change inside the compiler too */
} OverlayPart;
SCHEMA_DECLARE(OverlayPart, overlay_part)

/* A definition that keeps much of the compiler's code out of an overlay, at a price. */
typedef struct {
    char *option, *effect;
    GStrv not_for_tests;
} OverlaySaving;
SCHEMA_DECLARE(OverlaySaving, overlay_saving)

typedef struct {
    GPtrArray *parts, *savings;
    GStrv unbuilt_paths;  /* No build reads these. */
    GStrv compiler_paths; /* within a part's paths, but going into the compiler too */
    char *compiler_target;
    GStrv only_waited_for; /* Other targets wait for these, without needing them. */
} OverlayTable;
extern const Schema overlay_table_schema;

/* Whether the path is among those of some part. */
bool overlay_table_covers(const OverlayTable *table, const char *path);

/* Why rebuilding the part cannot try this change of it for these tests, or NULL if it can. */
char *overlay_part_obstacle(const OverlayPart *part, const char *path, char *const *tests);

/* What a list of changed paths asks of a build. */
typedef struct {
    GPtrArray *parts; /* OverlayParts, borrowed from the table */
    GStrv paths;      /* the changed paths that belong to the parts */
    char *obstacle;   /* When set, it says why only a whole build holds the change. */
} OverlayNeed;

/* Paths that match test_paths need no build. `tests` are the names of those that will run. */
OverlayNeed *overlay_need(const OverlayTable *table, char *const *changed, char *const *test_paths,
                          char *const *tests);

/* Makes it need just the parts whose names match these globs. */
void overlay_need_parts(OverlayNeed *need, const OverlayTable *table, char *const *names);
void overlay_need_free(OverlayNeed *need);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OverlayNeed, overlay_need_free)

/* The borrowed OverlaySavings that suit the tests and that no option speaks against. */
GPtrArray *overlay_savings(const OverlayTable *table, char *const *options, char *const *tests);

/* Whether nothing is built from a file. */
bool overlay_table_ignores(const OverlayTable *table, const char *path);
