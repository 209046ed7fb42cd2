/* Toolchains that CI has published: a run's artifacts, and nightly releases. */
#pragma once

#include "base/schema.h"

typedef struct {
    char *name; /* of the artifact, or the nightly's tag */
    char *url;
    gint64 size;
    char *digest; /* sha256:HEX, when GitHub gives one */
    char *commit; /* of a nightly */
    char *date;
} Prebuilt;
SCHEMA_DECLARE(Prebuilt, prebuilt)

/* Where a run's artifact is once it has been installed. No network. */
char *prebuilt_artifact_directory(const char *repository, gint64 run, const char *name);
char *prebuilt_nightly_directory(const Prebuilt *nightly);

/* ERROR_EXPIRED or ERROR_NOT_FOUND when it is gone. */
Prebuilt *prebuilt_find_artifact(const char *repository, gint64 run, const char *name,
                                 GError **error);

/* The nightlies from a date (YYYY-MM-DD) on that have the asset, oldest first. */
GPtrArray *prebuilt_list_nightlies(const char *repository, const char *asset, const char *since,
                                   GError **error);

/* Downloads, checks and unpacks. The directory appears only when it is whole. */
bool prebuilt_install(const Prebuilt *prebuilt, const char *directory, GError **error);
