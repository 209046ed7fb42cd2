/* A log hides a step's `working-directory` and `continue-on-error`. The workflow files of CI's
 * commit have them, and a step is known there by its script. */
#pragma once

#include "log/job_steps.h"
#include "source/repository.h"

typedef struct {
    bool found;
    bool may_fail;
    char *directory; /* with CI's paths; NULL for the workspace */
    char *unknown;   /* an expression with no known value, for which it has a star */
} StepDefinition;

/* Returns a StepDefinition for each step. Files that cannot be read define nothing. */
GPtrArray *workflow_define_steps(const JobSteps *steps, Repository *repository, const char *tree);
