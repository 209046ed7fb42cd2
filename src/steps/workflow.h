/* A log hides a step's `working-directory` and `continue-on-error`. The workflow files of CI's
 * commit have them, and a step is known there by its script. */
#pragma once

#include "log/job_steps.h"
#include "source/sources.h"

typedef struct {
    bool found;
    bool may_fail;
    char *directory; /* with CI's paths; NULL for the workspace */
    char *unknown;   /* an expression with no known value, for which it has a star */
    char *gate;      /* its `if`, where that asks how earlier steps went */
    GStrv outputs;   /* of earlier steps, with the values that CI put into it */
} StepDefinition;

/* Returns a StepDefinition for each step. Files that cannot be read define nothing. */
GPtrArray *workflow_define_steps(const JobSteps *steps, Repository *repository, const char *tree);

/* Returns a step that the tree under test defines in another way than CI's tree, or NULL. */
const JobStep *workflow_edited_step(const JobSteps *steps, const Sources *sources);
