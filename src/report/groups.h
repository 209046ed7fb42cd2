/* Sorts a report's tests into groups, of each of which one thing can be said. */
#pragma once

#include "failure/short_names.h"
#include "study/comparison.h"

/* Everything in a group's arrays is borrowed. */
typedef struct {
    GPtrArray *members, *names;
    GPtrArray *failures; /* empty if the group has no cause */
} Group;

typedef struct {
    GPtrArray *list; /* Groups, the largest first */
    Names *names;
    guint members;
    const char *noun; /* for a member: "case", "test", or else "failure" */
    bool all_failed_in_ci;
} Groups;

/* What decides a member's group: those with equal keys are together, if they have one cause too. */
typedef struct {
    const char *name;
    const Test *in_ci;
    const Failure *failure; /* NULL if its cause does not matter */
    char *key;              /* may be NULL; it is taken over */
} Traits;

Groups *groups_new(const GPtrArray *members, Traits (*traits_of)(const void *member));
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

/* Groups a result's tests by what they did here, the weightiest verdict first. */
Groups *groups_of_result(const Result *result);

/* These group several TestViews. */
Groups *groups_by_cause_in_ci(const GPtrArray *views);
Groups *groups_by_finding(const GPtrArray *views);

/* Returns "22 cases of SUITE :: BINARY failed in CI, with 6 causes", where each group is a cause.
 */
char *groups_total(const Groups *groups);

/* Returns "urDevicePartition returned ERROR_UNKNOWN, line 89 (5 cases)". */
char *group_cause(const Groups *groups, const Group *group);

/* Returns the first few of its names. */
char *group_names(const Groups *groups, const Group *group);

/* Returns less still, to start a sentence with: a name or two, or "All 22 cases". */
char *group_subject(const Groups *groups, const Group *group);
