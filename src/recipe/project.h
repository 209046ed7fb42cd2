/* This module tells which project a job is of, and so which profile builds it. A whole log names
 * its repository. A paste seldom does, and is judged by the names and paths in it. */
#pragma once

#include "job/job.h"
#include "recipe/profile.h"

/* The repository may be NULL. tests holds the names that the user gave. */
Profile *project_profile(const Job *job, const char *repository, char *const *tests,
                         GError **error);

/* Returns the name of the profile whose configure script a clone holds, or NULL. */
char *project_of_clone(const char *directory);
