/* The user's settings: config.yaml in their configuration directory, or else the shipped one. */
#pragma once

#include "base/schema.h"

typedef struct {
    char *repository;
    GStrv branches;
} Trusted;
SCHEMA_DECLARE(Trusted, trusted)

typedef struct {
    GPtrArray *trust;
    char *container_engine;
    GStrv variables; /* The steps get these too. */
} Config;
SCHEMA_DECLARE(Config, config)

Config *config_load(GError **error);
