/* This back end of the executor serves --container. It puts each step inside CI's image, as the
 * user and with only the shared directories and the GPU's nodes, and hands it to another executor.
 */
#pragma once

#include "exec/context.h"
#include "exec/exec.h"

/* Finds a container engine, and gets CI's image onto this machine. */
typedef struct {
    char *engine;    /* This is the path of podman or docker. */
    char *reference; /* The engine is given this to start the image. */
    char *identity;  /* This is its name with its digest, so that it changes when a tag moves. */
} Image;
SCHEMA_DECLARE(Image, image)

Image *image_obtain(const Context *context, GError **error);

/* The outer executor runs the engine. It is borrowed, and runs no steps of its own from here on. */
Executor *container_executor_new(Executor *outer, const Image *image, GError **error);
