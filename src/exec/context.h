/* A context is what every stage of one replay is given besides the values of the earlier stages.
 * A stage fails with ERROR_UNANSWERED to make the verdict inconclusive, with the error's message
 * as the reason. Any other error ends the command. */
#pragma once

#include "exec/exec.h"
#include "recipe/task.h"
#include "result/notes.h"

typedef struct {
    const Task *task; /* This says what to do, */
    Executor *exec;   /* this does it, */
    Notes *notes;     /* and this takes remarks and the differences from CI. */
} Context;
