/* Serves --container: each step runs inside CI's image, as the user, and with only the shared
 * directories and the GPU's nodes. */
#pragma once

#include "exec/context.h"

/* Gets the image onto this machine, and returns the executor that takes over from the context's. */
Executor *container_executor_new(const Context *context, GError **error);
