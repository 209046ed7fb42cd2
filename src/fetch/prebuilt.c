#include "fetch/prebuilt.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"
#include "fetch/packed.h"

#include <stdio.h>

static const Field prebuilt_fields[] = {
    {FIELD(Prebuilt, name, FIELD_TEXT)},
    {FIELD(Prebuilt, url, FIELD_TEXT)},
    {FIELD(Prebuilt, size, FIELD_COUNT)},
    {FIELD(Prebuilt, digest, FIELD_TEXT)},
    {FIELD(Prebuilt, commit, FIELD_TEXT)},
    {FIELD(Prebuilt, date, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Prebuilt, prebuilt, prebuilt_fields, 0);

static char *directory_for(const char *name, const char *identity)
{
    g_autofree char *digest = text_digest(identity);
    g_autofree char *plain = pattern_replace("[^\\w-]", name, "_");
    g_autofree char *entry = g_strdup_printf("%.60s-%s", plain, digest);
    return cache_path("toolchains", entry);
}

char *prebuilt_artifact_directory(const char *repository, const Artifact *wanted)
{
    g_autofree char *identity = g_strdup_printf("%s %s %" G_GINT64_FORMAT " %s", github_api(),
                                                repository, wanted->run, wanted->name);
    if (wanted->attempt)
        text_take(&identity, g_strdup_printf("%s %" G_GINT64_FORMAT, identity, wanted->attempt));
    return directory_for(wanted->name, identity);
}

char *prebuilt_nightly_directory(const Prebuilt *nightly)
{
    return directory_for(nightly->name, nightly->url);
}

/* Sets *end to when the next attempt of the run began, if there was one. */
static bool find_end_of_attempt(const char *repository, const Artifact *wanted, char **end,
                                GError **error)
{
    if (!wanted->attempt)
        return true;
    g_autofree char *path =
        g_strdup_printf("%s/actions/runs/%" G_GINT64_FORMAT, repository, wanted->run);
    g_autoptr(json_t) run = github_get(error, "%s", path);
    if (!run || json_number_at(run, "run_attempt") <= wanted->attempt)
        return run != NULL;
    g_autoptr(json_t) next =
        github_get(error, "%s/attempts/%" G_GINT64_FORMAT, path, wanted->attempt + 1);
    *end = g_strdup(json_text_at(next, "run_started_at"));
    return next != NULL;
}

static const char *time_of(const json_t *artifact)
{
    return text_or(json_text_at(artifact, "created_at"), "");
}

/* Each attempt uploads under the same name. Only the times tell them apart, as the ids are in no
 * order. end may be NULL. */
static const json_t *latest_artifact(const GPtrArray *artifacts, const char *name, const char *end)
{
    const json_t *latest = NULL;
    ARRAY_EACH (json_t, artifact, artifacts) {
        bool fits = text_equal(json_text_at(artifact, "name"), name) &&
                    (!end || strcmp(time_of(artifact), end) < 0);
        if (fits && (!latest || strcmp(time_of(artifact), time_of(latest)) >= 0))
            latest = artifact;
    }
    return latest;
}

Prebuilt *prebuilt_find_artifact(const char *repository, const Artifact *wanted, GError **error)
{
    const char *name = wanted->name;
    g_autoptr(GPtrArray) artifacts =
        github_list("artifacts", ALL_ITEMS, error, "%s/actions/runs/%" G_GINT64_FORMAT "/artifacts",
                    repository, wanted->run);
    g_autofree char *end = NULL;
    if (!artifacts || !find_end_of_attempt(repository, wanted, &end, error))
        return NULL;
    const json_t *artifact = latest_artifact(artifacts, name, end);
    if (!artifact || json_is_true(json_object_get(artifact, "expired"))) {
        if (artifact)
            fail(error, ERROR_EXPIRED, "CI's artifact '%s' has expired", name);
        else if (latest_artifact(artifacts, name, NULL))
            fail(error, ERROR_NOT_FOUND,
                 "CI's artifact '%s' was replaced when the run was run again", name);
        else
            fail(error, ERROR_NOT_FOUND, "CI's artifact '%s' is gone", name);
        return NULL;
    }
    Prebuilt *found = prebuilt_new();
    found->name = g_strdup(name);
    found->url = g_strdup_printf("%s/repos/%s/actions/artifacts/%" G_GINT64_FORMAT "/zip",
                                 github_api(), repository, json_number_at(artifact, "id"));
    found->size = json_number_at(artifact, "size_in_bytes");
    found->digest = g_strdup(json_text_at(artifact, "digest"));
    return found;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(Prebuilt *const *)a)->name, (*(Prebuilt *const *)b)->name);
}

static Prebuilt *nightly_of(const json_t *release, const char *asset_name)
{
    size_t index = 0;
    const json_t *asset = NULL;
    json_array_foreach (json_object_get(release, "assets"), index, asset) {
        if (!text_equal(json_text_at(asset, "name"), asset_name) ||
            !json_text_at(asset, "browser_download_url"))
            continue;
        Prebuilt *nightly = prebuilt_new();
        nightly->name = g_strdup(json_text_at(release, "tag_name"));
        nightly->date =
            pattern_capture("^nightly-(\\d{4}-\\d\\d-\\d\\d)(?:-[0-9a-f]+)?$", nightly->name);
        nightly->url = g_strdup(json_text_at(asset, "browser_download_url"));
        nightly->size = json_number_at(asset, "size");
        nightly->digest = g_strdup(json_text_at(asset, "digest"));
        nightly->commit =
            pattern_capture("^([0-9a-f]{40})$", json_text_at(release, "target_commitish"));
        return nightly;
    }
    return NULL;
}

GPtrArray *prebuilt_list_nightlies(const char *repository, const char *asset, const char *since,
                                   GError **error)
{
    g_autoptr(GPtrArray) releases = github_list(NULL, ALL_ITEMS, error, "%s/releases", repository);
    if (!releases)
        return NULL;
    GPtrArray *nightlies = g_ptr_array_new_with_free_func(prebuilt_free);
    ARRAY_EACH (json_t, release, releases) {
        g_autoptr(Prebuilt) nightly = nightly_of(release, asset);
        if (nightly && nightly->date && strcmp(nightly->date, since) >= 0)
            g_ptr_array_add(nightlies, g_steal_pointer(&nightly));
    }
    g_ptr_array_sort(nightlies, compare_names);
    return nightlies;
}

/* Without a digest, the archive's own checksums find damage as it is unpacked. */
static bool check_digest(const Prebuilt *prebuilt, const char *file, GError **error)
{
    const char *expected = text_after(text_or(prebuilt->digest, ""), "sha256:");
    if (!expected)
        return true;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file, FALSE, error);
    if (!mapped)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    g_autofree char *actual = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    if (!text_equal(actual, expected))
        return fail(error, ERROR_INPUT,
                    "the download of '%s' does not have the SHA-256 that GitHub gave",
                    prebuilt->name);
    return true;
}

/* An artifact is a zip around one tarball. */
static bool unpack_toolchain(const char *file, const char *scratch, const char *directory,
                             GError **error)
{
    g_autofree char *outer = path_join(scratch, "outer");
    g_autofree char *inner = path_join(scratch, "inner");
    if (!packed_extract(file, outer, error))
        return false;
    g_auto(GStrv) tarballs = directory_glob(outer, "*.tar.*");
    const char *toolchain = outer;
    if (tarballs && !file_exists_in(outer, "bin")) {
        if (!packed_extract(tarballs[0], inner, error))
            return false;
        toolchain = inner;
    }
    if (rename(toolchain, directory) != 0)
        return fail_errno(error, "cannot make '%s'", directory);
    return true;
}

/* Continues the download that an earlier run left in the file. */
static bool download(const Prebuilt *prebuilt, const char *file, GError **error)
{
    g_autofree char *size = g_format_size((guint64)prebuilt->size);
    ui_note("downloading %s (%s)", prebuilt->name, size);
    if (prebuilt->size && tree_size(file) == prebuilt->size)
        return true;

    HttpRequest request = {.url = prebuilt->url,
                           .path = file,
                           .resumable = true,
                           .limit = LIMIT_ARCHIVE_BYTES,
                           .label = "downloading"};
    g_autoptr(GError) problem = NULL;
    if (github_download(&request, &problem))
        return true;
    /* GitHub can still list an artifact that it has begun to delete. */
    if (error_is(problem, ERROR_EXPIRED))
        return fail(error, ERROR_EXPIRED, "CI's artifact '%s' has expired (HTTP 410)",
                    prebuilt->name);
    return fail_with(error, &problem);
}

bool prebuilt_install(const Prebuilt *prebuilt, const char *directory, GError **error)
{
    if (file_exists(directory))
        return true;
    g_autofree char *scratch = g_strconcat(directory, ".part", NULL);
    g_autofree char *file = path_join(scratch, "download");
    g_autoptr(Lock) lock = lock_take(scratch, LOCK_EXCLUSIVE, error);
    if (!lock)
        return false;
    /* Another cirepro may have installed it while this one waited for the lock. */
    if (file_exists(directory))
        return true;
    if (!directory_make(scratch, error) || !download(prebuilt, file, error))
        return false;

    bool installed =
        check_digest(prebuilt, file, error) && unpack_toolchain(file, scratch, directory, error);
    tree_remove(scratch, NULL);
    return installed;
}
