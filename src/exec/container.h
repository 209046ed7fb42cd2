/* This back end of the executor serves --container. It puts each step inside CI's image, as the
 * user and with only the shared directories and the GPU's nodes, and hands it to another executor.
 */
#pragma once

#include "exec/exec.h"
#include "exec/image.h"

/* The outer executor runs the engine. It is borrowed, and runs no steps of its own from here on. */
Executor *container_executor_new(Executor *outer, const Image *image, GError **error);
