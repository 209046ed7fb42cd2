#include "source/consent.h"

#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"
#include "recipe/config.h"

/* A proof about a commit or a finished run stays true, so it is kept in the cache. */
static char *proof_of(const char *claim, char **path)
{
    char *proof = g_strconcat(github_api(), " ", claim, NULL);
    g_autofree char *digest = text_digest(proof);
    *path = cache_path("verified", digest);
    return proof;
}

static bool was_proven(const char *claim)
{
    g_autofree char *path = NULL;
    g_autofree char *proof = proof_of(claim, &path);
    return file_contains(path, proof);
}

static void remember_proof(const char *claim)
{
    g_autofree char *path = NULL;
    g_autofree char *proof = proof_of(claim, &path);
    file_write(path, proof, NULL);
}

/* That a commit can be fetched proves nothing, since forks share their objects with upstream. */
static bool is_on_branch(const char *repository, const char *branch, const char *commit)
{
    g_autofree char *path =
        g_strdup_printf("%s/compare/%s...%s?per_page=1", repository, branch, commit);
    /* A study would otherwise ask again for each of its replays. */
    static GStrv unproven;
    if (was_proven(path))
        return true;
    if (strv_has(unproven, path))
        return false;
    g_autoptr(json_t) comparison = github_get(NULL, "%s", path);
    if (!strv_has(WORDS("behind", "identical"), json_text_at(comparison, "status"))) {
        strv_add(&unproven, path);
        return false;
    }
    remember_proof(path);
    return true;
}

static bool is_trusted(const Config *config, const char *repository, const char *commit)
{
    if (!repository || !pattern_match(FULL_SHA, commit, NULL))
        return false;
    ARRAY_EACH (Trusted, trusted, config->trust) {
        if (g_ascii_strcasecmp(trusted->repository, repository) != 0)
            continue;
        STRV_EACH (branch, trusted->branches)
            if (is_on_branch(repository, *branch, commit))
                return true;
    }
    return false;
}

static void check_commit(const Config *config, const char *repository, const char *commit,
                         GStrv *concerns)
{
    if (!is_trusted(config, repository, commit))
        strv_addf(concerns, "commit %.12s of %s is not verified to be on a trusted branch", commit,
                  text_or(repository, "the clone"));
}

static void check_artifact(const Recipe *recipe, const char *repository, GStrv *concerns)
{
    const char *commit = text_or(recipe->source.commit, "");
    g_autofree char *claim = g_strdup_printf("%s run %" G_GINT64_FORMAT " built %s", repository,
                                             recipe->artifact.run, commit);
    if (was_proven(claim))
        return;
    g_autoptr(json_t) run =
        github_get(NULL, "%s/actions/runs/%" G_GINT64_FORMAT, repository, recipe->artifact.run);
    bool of_commit = text_equal(json_text_at(run, "head_sha"), commit);
    bool of_branch = strv_has(WORDS("push", "schedule"), json_text_at(run, "event"));
    if (of_commit && of_branch)
        remember_proof(claim);
    else
        strv_addf(concerns, "artifact '%s' is not verified to come from a push of that commit",
                  recipe->artifact.name);
}

static void check_image(const Recipe *recipe, const char *repository, GStrv *concerns)
{
    g_autofree char *own_images = g_strdup_printf("ghcr.io/%s/", text_or(repository, ""));
    if (recipe->image && !text_after(recipe->image, own_images))
        strv_addf(concerns, "image %s is not the repository's own", recipe->image);
}

bool consent_list_concerns(const Task *task, const Sources *sources, bool takes_artifact,
                           GStrv *concerns, GError **error)
{
    const Recipe *recipe = task->recipe;
    const char *repository = sources->source.name;
    g_autoptr(Config) config = config_load(error);
    if (!config)
        return false;

    /* Whoever names their own build tree asks for what `ninja` there would run. */
    if (!task->overrides->build)
        check_commit(config, repository, sources->commit, concerns);
    if (sources->merged_into)
        check_commit(config, repository, sources->merged_into, concerns);
    if (recipe->tests.commit)
        check_commit(config, sources->tests.name, recipe->tests.commit, concerns);
    /* A tree that a trial made up may have CI's version of a test. */
    const ReplayMode *mode = &task->overrides->mode;
    bool is_made_up = mode->purpose == PURPOSE_TRIAL && mode->tree;
    bool runs_cis_code = takes_artifact || task->overrides->keep_tests || is_made_up;
    const char *ci_commit = recipe->source.commit;
    if (runs_cis_code && ci_commit && !text_equal(ci_commit, sources->commit))
        check_commit(config, repository, ci_commit, concerns);
    if (takes_artifact)
        check_artifact(recipe, repository, concerns);
    if (task->overrides->container)
        check_image(recipe, repository, concerns);
    STRV_EACH (word, task->unknown)
        strv_addf(concerns, "the profile does not know %s", *word);
    return true;
}
