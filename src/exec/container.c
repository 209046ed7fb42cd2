#include "exec/container.h"

#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "exec/engine.h"
#include "exec/executor.h"
#include "recipe/config.h"

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static char *find_engine(GError **error)
{
    g_autoptr(Config) config = config_load(error);
    if (!config)
        return NULL;
    STRV_EACH (engine, WORDS("podman", "docker")) {
        if (config->container_engine && !text_equal(config->container_engine, *engine))
            continue;
        char *path = process_find_program(*engine, NULL);
        if (path)
            return path;
    }
    /* A plan can name an engine that is not installed yet. */
    return g_strdup(text_or(config->container_engine, "podman"));
}

static char *local_digest(Executor *host, const char *engine, const char *reference)
{
    Step step = {.argv = WORDS(engine, "image", "inspect", "--format", "{{.RepoDigests}} {{.Id}}",
                               reference),
                 .is_engine = true};
    g_autofree char *printed = exec_query(host, &step);
    g_autofree char *hex = pattern_capture("([0-9a-f]{64})", printed);
    return hex ? g_strconcat("sha256:", hex, NULL) : NULL;
}

/* The image's digest once it is here, or NULL if it cannot be pulled. */
static char *pull(Executor *host, const char *engine, const char *reference, GError **error)
{
    char *digest = local_digest(host, engine, reference);
    if (digest)
        return digest;
    Step step = {.label = "pull",
                 .doing = "pulling CI's image",
                 .argv = WORDS(engine, "pull", reference),
                 .is_engine = true};
    g_autoptr(StepOutput) output = exec_run(host, &step, NULL);
    digest = local_digest(host, engine, reference);
    if (!digest) {
        g_autofree char *complaint = output ? step_complaint(output) : NULL;
        fail(error, ERROR_UNANSWERED, "%s cannot pull %s: %s", engine, reference,
             text_or(complaint, "it did not start"));
    }
    return digest;
}

/* Tags move, so the very image that CI had is tried first, and the identity holds the digest. */
static bool obtain_image(const Context *context, Executor *exec, GError **error)
{
    const Recipe *recipe = context->task->recipe;
    if (!g_path_is_absolute(exec->engine))
        return fail(
            error, ERROR_UNANSWERED,
            "--container needs podman or docker, and %s is not installed: apt install podman",
            exec->engine);
    g_autofree char *in_ci = strv_join("@", WORDS(recipe->image, recipe->image_digest));
    if (recipe->image_digest) {
        g_autofree char *untagged = pattern_replace("(?::[\\w.-]+)?(?:@.*)?$", recipe->image, "");
        g_autofree char *exact = g_strconcat(untagged, "@", recipe->image_digest, NULL);
        g_autofree char *found = pull(context->exec, exec->engine, exact, NULL);
        if (found) {
            text_set(&exec->image, exact);
            text_set(&exec->identity, in_ci);
            notes_compare(context->notes, ROW_IMAGE, in_ci, in_ci, false);
            return true;
        }
    }

    g_autofree char *digest = pull(context->exec, exec->engine, recipe->image, error);
    if (!digest)
        return false;
    text_take(&exec->identity, g_strconcat(recipe->image, "@", digest, NULL));
    notes_compare(context->notes, ROW_IMAGE, in_ci, exec->identity, recipe->image_digest != NULL);
    return true;
}

/* Starts the image once, and takes its own search paths in place of the usual one. */
static bool read_search_paths(Executor *exec, GError **error)
{
    map_unset(&exec->environment, "PATH");
    Step step = {.label = "container", .argv = WORDS("env")};
    g_autoptr(StepOutput) listing = exec_run(exec, &step, error);
    if (!listing)
        return false;
    if (listing->status != 0) {
        g_autofree char *complaint = step_complaint(listing);
        return fail(error, ERROR_UNANSWERED, "%s cannot start %s: %s", exec->engine, exec->image,
                    complaint);
    }

    g_auto(GStrv) entries = g_strsplit(listing->text, "\n", -1);
    STRV_EACH (entry, entries)
        if (pattern_match("^\\w*PATH=", *entry, NULL))
            strv_add(&exec->environment, *entry);
    return true;
}

static GStrv choose_options(Executor *exec)
{
    Engine engine = engine_describe(exec->engine);
    g_auto(GStrv) nodes = directory_glob("/dev/dri", "renderD*");
    if (nodes && engine_loses_groups(&engine))
        exec_announce("without crun, podman cannot open a GPU that only a group may use: "
                      "apt install crun",
                      exec);
    return engine_options(&engine, nodes);
}

Executor *container_executor_new(const Context *context, GError **error)
{
    const Executor *host = context->exec;
    const char *image = context->task->recipe->image;
    if (!image) {
        fail(error, ERROR_USAGE,
             "--container needs CI's image, and none is known; set `image` in the recipe");
        return NULL;
    }
    g_autoptr(Executor) exec = exec_new(host->directory);
    exec->script = host->script;
    exec->image = g_strdup(image);
    text_set(&exec->identity, image);
    exec->engine = find_engine(error);
    if (!exec->engine || (!exec_is_dry(exec) && !obtain_image(context, exec, error)))
        return NULL;
    exec->engine_options = choose_options(exec);
    exec->steps = host->steps;
    exec->untrusted = host->untrusted;
    text_take(&exec->identity, g_strconcat(exec->identity, host->identity, NULL));
    text_set(&exec->work, host->work);
    exec_share(exec, exec->work, SHARE_WRITABLE);

    /* None of this machine's variables belongs in the image. */
    strv_replace(&exec->environment, g_strdupv(WORDS("PATH=" USUAL_PATH)));
    map_set(&exec->environment, "HOME", exec->work);
    if (!exec_is_dry(exec) && !read_search_paths(exec, error))
        return NULL;
    return g_steal_pointer(&exec);
}

static bool engine_succeeds(Executor *host, const char *doing, char *const *argv)
{
    Step step = {.label = "packages", .doing = doing, .argv = argv, .is_engine = true};
    g_autoptr(StepOutput) output = exec_run(host, &step, NULL);
    return output && output->status == 0;
}

static bool make_image(Executor *host, const Executor *exec, const char *script, const char *tag)
{
    g_autofree char *name = g_strdup_printf("cirepro-%08x%08x", g_random_int(), g_random_int());
    g_auto(GStrv) run = g_strdupv(WORDS(exec->engine, "run", "--name", name, "--user=0:0",
                                        "--security-opt=no-new-privileges"));
    if (strv_has(exec->engine_options, "--http-proxy=false"))
        strv_add(&run, "--http-proxy=false");
    strv_extend(&run, WORDS("--entrypoint=sh", exec->image, "-c",
                            "yes | DEBIAN_FRONTEND=noninteractive bash -ec \"$0\"", script));
    bool is_made = engine_succeeds(host, "installing CI's packages in a copy of its image", run) &&
                   engine_succeeds(host, NULL, WORDS(exec->engine, "commit", name, tag));
    engine_succeeds(host, NULL, WORDS(exec->engine, "rm", "--force", name));
    return is_made;
}

bool container_extend_image(Executor *exec, const char *script)
{
    if (!exec->engine || exec_is_dry(exec))
        return false;
    g_autofree char *inputs = g_strjoin("\n", exec->identity, exec->image, script, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs, -1);
    g_autofree char *tag = g_strconcat("localhost/cirepro-packages:", digest, NULL);
    g_autoptr(Executor) host = exec_new(exec->directory);
    host->steps = exec->steps;
    g_autofree char *kept = local_digest(host, exec->engine, tag);
    bool is_there = kept || make_image(host, exec, script, tag);
    exec->steps = host->steps;
    if (is_there)
        text_set(&exec->image, tag);
    return is_there;
}
