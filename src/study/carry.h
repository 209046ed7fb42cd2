/* A test is often newer than the fault that it shows. So `bisect` carries it backwards: a commit
 * that lacks the test gets the tests' part of the commit that added it, and then the user's patch.
 */
#pragma once

#include "recipe/overrides.h"
#include "source/history.h"
#include "study/test_home.h"

typedef struct {
    Repository *repository; /* borrowed */
    Profile *profile;
    char *bad_tree, *patched_tree; /* They are the same without a patch. */
    bool keeps_tests;              /* Every commit gets the bad one's version of the test. */
    bool tests_only;               /* The patch also mends the fault, and that part is left out. */
    char *test;                    /* whose home has been sought */
    TestHome home;
} Carry;

bool carry_start(Carry *carry, Repository *repository, const Recipe *recipe,
                 const Overrides *overrides, const Commit *bad, GError **error);
void carry_clear(Carry *carry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Carry, carry_clear)

/* Whether the part of the patch that is carried changes more than tests. */
bool carry_changes_code(Carry *carry, const Test *test);

/* Returns the patch for one of the Commits of a line that ends in the bad one. It is empty if that
 * commit needs none. What does not apply is ERROR_UNANSWERED. */
char *carry_to(Carry *carry, const Test *test, const GPtrArray *line, guint index, GError **error);
