/* Building runs a repository's code. What cannot be verified needs the user's word. */
#include "fetch/github.h"
#include "recipe/config.h"
#include "run/run.h"

/* A proof about a commit or a finished run stays true, so it is asked for once. */
static bool is_proven(const char *claim, bool now_proven)
{
    g_autofree char *whole = g_strconcat(github_api(), " ", claim, NULL);
    g_autofree char *digest = text_digest(whole);
    g_autofree char *path = cache_path("verified", digest);
    if (now_proven)
        file_write(path, whole, NULL);
    return now_proven || file_contains(path, whole);
}

/* That a commit can be fetched proves nothing: forks share their objects with upstream. */
static bool is_on_branch(const char *repository, const char *branch, const char *commit)
{
    g_autofree char *path =
        g_strdup_printf("%s/compare/%s...%s?per_page=1", repository, branch, commit);
    if (is_proven(path, false))
        return true;
    g_autoptr(json_t) comparison = github_get(NULL, "%s", path);
    return is_proven(path,
                     strv_has(WORDS("behind", "identical"), json_text_at(comparison, "status")));
}

static void check_commit(const Config *config, const char *repository, const char *commit,
                         GStrv *concerns)
{
    ARRAY_EACH (Trusted, trusted, config->trust) {
        if (!repository || g_ascii_strcasecmp(trusted->repository, repository) != 0 ||
            !pattern_match(FULL_SHA, commit, NULL))
            continue;
        STRV_EACH (branch, trusted->branches)
            if (is_on_branch(repository, *branch, commit))
                return;
    }
    strv_addf(concerns, "commit %.12s of %s is not verified to be on a trusted branch", commit,
              text_or(repository, "the clone"));
}

static void check_artifact(const Run *run, GStrv *concerns)
{
    const Recipe *recipe = run->recipe;
    const char *commit = text_or(recipe->source.commit, "");
    g_autofree char *claim = g_strdup_printf("%s run %" G_GINT64_FORMAT " built %s",
                                             run->source.name, recipe->artifact.run, commit);
    if (is_proven(claim, false))
        return;
    g_autoptr(json_t) origin = github_get(NULL, "%s/actions/runs/%" G_GINT64_FORMAT,
                                          run->source.name, recipe->artifact.run);
    if (!is_proven(claim, text_equal(json_text_at(origin, "head_sha"), commit) &&
                              strv_has(WORDS("push", "schedule"), json_text_at(origin, "event"))))
        strv_addf(concerns, "artifact '%s' is not verified to come from a push of that commit",
                  recipe->artifact.name);
}

bool consent_obtain(Run *run, GError **error)
{
    const Overrides *overrides = run->overrides;
    const Recipe *recipe = run->recipe;
    if (overrides->yes)
        return true;
    g_autoptr(Config) config = config_load(error);
    if (!config)
        return false;

    g_auto(GStrv) concerns = NULL;
    check_commit(config, run->source.name, run->result->commit, &concerns);
    if (recipe->tests.commit)
        check_commit(config, run->tests.name, recipe->tests.commit, &concerns);
    bool artifact = recipe->artifact.name && run->source.name && !overrides->toolchain &&
                    overrides->from <= FROM_ARTIFACT && toolchain_may_be_prebuilt(run);
    if ((artifact || overrides->keep_tests) && recipe->source.commit &&
        !text_equal(recipe->source.commit, run->result->commit))
        check_commit(config, run->source.name, recipe->source.commit, &concerns);
    if (artifact)
        check_artifact(run, &concerns);
    g_autofree char *own_images = g_strconcat("ghcr.io/", run->source.name, "/", NULL);
    if (overrides->container && recipe->image && !text_after(recipe->image, own_images))
        strv_addf(&concerns, "image %s is not the repository's own", recipe->image);
    STRV_EACH (word, run->unknown)
        strv_addf(&concerns, "the profile does not know %s", *word);
    if (!concerns)
        return true;

    g_autofree char *plan = replay_plan(run->ci, overrides, error);
    if (!plan)
        return false;
    g_autofree char *listed = strv_join("; ", concerns);
    ui_note("this would run code from %s, but %s.\n\n%s",
            text_or(recipe->origin, text_or(run->source.name, overrides->source)), listed, plan);
    return ui_confirm("Run this plan?") ||
           fail(error, ERROR_CONSENT, "nothing was run: %s. If you trust it, add --yes", listed);
}
