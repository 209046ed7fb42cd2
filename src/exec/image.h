/* This module finds a container engine, and gets CI's image onto this machine. */
#pragma once

#include "exec/context.h"

typedef struct {
    char *engine;    /* This is the path of podman or docker. */
    char *reference; /* The engine is given this to start the image. */
    char *identity;  /* This is its name with its digest, so that it changes when a tag moves. */
} Image;
SCHEMA_DECLARE(Image, image)

Image *image_obtain(const Context *context, GError **error);
