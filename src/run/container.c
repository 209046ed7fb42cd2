/* --container: the steps run in CI's image, as the user, with the work directories and GPU nodes.
 */
#include "recipe/config.h"
#include "run/step.h"

#include <sys/stat.h>
#include <unistd.h>

static void add_gpu_nodes(GStrv *argv, bool podman)
{
    g_auto(GStrv) nodes = directory_glob("/dev/dri", "renderD*");
    STRV_EACH (node, nodes) {
        struct stat status;
        strv_addf(argv, "--device=%s", *node);
        if (!podman && stat(*node, &status) == 0)
            strv_addf(argv, "--group-add=%u", status.st_gid);
    }
    if (nodes && podman)
        strv_add(argv, "--group-add=keep-groups");
}

GStrv container_wrapper(const Run *run, const char *name, const char *directory,
                        char *const *environment)
{
    bool podman = text_has(text_basename(run->engine), "podman");
    GStrv argv = g_strdupv(WORDS(run->engine, "run", "--rm", "--entrypoint=env", "--cap-drop=ALL",
                                 "--security-opt=no-new-privileges"));
    strv_extend(&argv, name                   ? WORDS("--name", name)
                       : isatty(STDIN_FILENO) ? WORDS("-it")
                                              : WORDS("-i"));
    if (podman && getuid() != 0)
        strv_add(&argv, "--userns=keep-id");
    strv_addf(&argv, "--user=%u:%u", getuid(), getgid());
    add_gpu_nodes(&argv, podman);
    STRV_EACH (mount, run->mounts)
        strv_addf(&argv, "--volume=%s:%s%s", entry_value(*mount), entry_value(*mount),
                  text_after(*mount, "ro=") ? ":ro" : "");
    strv_addf(&argv, "--workdir=%s", text_or(directory, run->directory));
    strv_add(&argv, run->image);
    strv_extend(&argv, environment);
    return argv;
}

static char *inspect_digest(const Run *run, const char *image)
{
    g_autofree char *printed =
        process_output(&(Command){.argv = WORDS(run->engine, "image", "inspect", "--format",
                                                "{{.RepoDigests}} {{.Id}}", image)},
                       NULL);
    g_autofree char *hex = pattern_capture("([0-9a-f]{64})", printed);
    return hex ? g_strconcat("sha256:", hex, NULL) : NULL;
}

/* Its digest, once the image is here; NULL if it cannot be pulled. */
static char *obtain_image(Run *run, const char *image)
{
    char *digest = inspect_digest(run, image);
    if (digest)
        return digest;
    step_output_free(
        step_run(run, &(Step){.label = "pull", .argv = WORDS(run->engine, "pull", image)}, NULL));
    return inspect_digest(run, image);
}

/* Of the host's variables, none belongs in the image. */
static void use_image(Run *run, const char *image)
{
    run->image = g_strdup(image);
    strv_replace(&run->environment, NULL);
    map_set(&run->environment, "HOME", run->directory);
}

static bool enter_image(Run *run, GError **error)
{
    const Recipe *recipe = run->recipe;
    /* Tags move, so CI's very image comes first. */
    g_autofree char *untagged = pattern_replace("(?::[\\w.-]+)?(?:@.*)?$", recipe->image, "");
    g_autofree char *pinned =
        recipe->image_digest ? g_strconcat(untagged, "@", recipe->image_digest, NULL) : NULL;
    g_autofree char *digest = pinned ? obtain_image(run, pinned) : NULL;
    bool as_in_ci = digest;
    if (!digest)
        digest = obtain_image(run, recipe->image);
    if (!digest)
        return fail(error, ERROR_UNANSWERED, "%s cannot pull %s; its output is in %s", run->engine,
                    recipe->image, run->directory);

    g_autofree char *local =
        g_strconcat(recipe->image, "@", as_in_ci ? recipe->image_digest : digest, NULL);
    g_autofree char *ci =
        g_strconcat(recipe->image, pinned ? "@" : NULL, recipe->image_digest, NULL);
    result_compare(run->result, "image", ci, local, pinned && !as_in_ci);
    use_image(run, as_in_ci ? pinned : recipe->image);
    g_autoptr(StepOutput) listed =
        step_run(run, &(Step){.label = "container", .argv = WORDS("env"), .quiet = true}, error);
    if (!listed)
        return false;
    if (listed->status)
        return fail(error, ERROR_UNANSWERED, "%s cannot start %s: %s", run->engine, recipe->image,
                    g_strstrip(listed->text));
    g_auto(GStrv) entries = g_strsplit(listed->text, "\n", -1);
    STRV_EACH (entry, entries)
        if (pattern_match("^\\w*PATH=", *entry, NULL))
            strv_add(&run->environment, *entry);
    return true;
}

bool container_prepare(Run *run, GError **error)
{
    const char *image = run->recipe->image;
    if (!run->overrides->container) {
        if (image)
            result_compare(run->result, "image", image, "none", true);
        return true;
    }
    if (!image)
        return fail(error, ERROR_USAGE,
                    "--container needs CI's image, and none is known; set `image` in the recipe");
    g_autoptr(Config) config = config_load(error);
    if (!config)
        return false;
    STRV_EACH (engine, config->container_engine ? WORDS(config->container_engine)
                                                : WORDS("podman", "docker"))
        if (!run->engine)
            run->engine = process_find_program(*engine, NULL);
    if (!run->engine)
        return fail(error, ERROR_UNANSWERED, "--container needs %s: apt install podman",
                    text_or(config->container_engine, "podman or docker"));

    strv_addf(&run->mounts, "rw=%s", run->directory);
    if (run->plan)
        use_image(run, image);
    return run->plan || enter_image(run, error);
}
