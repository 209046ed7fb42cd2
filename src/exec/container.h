/* Serves --container: each step runs inside CI's image, as the user, and with only the shared
 * directories and the GPU's nodes. */
#pragma once

#include "exec/context.h"

/* Gets the image onto this machine, and returns the executor that takes over from the context's. */
Executor *container_executor_new(const Context *context, GError **error);

/* Runs a script as root in the image, with none of this machine's directories, and makes the result
 * the image of the later steps. The engine keeps it for the next replay. Returns false if the
 * script fails, or the steps run in no container. */
bool container_extend_image(Executor *exec, const char *script);
