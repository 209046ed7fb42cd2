/* The toolchains that CI has published: a run's artifacts
 * and the nightly releases. */
#pragma once

#include "base/schema.h"

typedef struct {
    char *name; /* the artifact's name, or the nightly's tag */
    char *url;
    gint64 size;
    char *digest; /* sha256:HEX, when GitHub gives one */
    char *commit; /* only of a nightly */
    char *date;
} Prebuilt;
SCHEMA_DECLARE(Prebuilt, prebuilt)

typedef struct {
    char *name;
    gint64 run;
    char *built_from; /* recipe_build_digest, when the recipe was written */
    gint64 attempt;   /* of the job that used it; 0 for the latest */
} Artifact;

/* These say where a toolchain is once it has been installed, without using the network. */
char *prebuilt_artifact_directory(const char *repository, const Artifact *wanted);
char *prebuilt_nightly_directory(const Prebuilt *nightly);

/* Fails with ERROR_EXPIRED or ERROR_NOT_FOUND when it is gone. */
Prebuilt *prebuilt_find_artifact(const char *repository, const Artifact *wanted, GError **error);

/* Returns the nightlies from a date (YYYY-MM-DD) on that have the asset, oldest first. */
GPtrArray *prebuilt_list_nightlies(const char *repository, const char *asset, const char *since,
                                   GError **error);

/* Downloads, checks and unpacks. The directory appears only when it is whole. */
bool prebuilt_install(const Prebuilt *prebuilt, const char *directory, GError **error);
