#include "exec/image.h"

#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "recipe/config.h"

static const Field image_fields[] = {
    {FIELD(Image, engine, FIELD_TEXT)},
    {FIELD(Image, reference, FIELD_TEXT)},
    {FIELD(Image, identity, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(Image, image, image_fields, 0);

typedef struct {
    const Context *context;
    Image *image;
    char *complaint; /* The engine said this when the latest pull failed. */
} Pull;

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

static char *local_digest(const Pull *pull, const char *reference)
{
    Step step = {.argv = WORDS(pull->image->engine, "image", "inspect", "--format",
                               "{{.RepoDigests}} {{.Id}}", reference),
                 .is_engine = true};
    g_autofree char *printed = exec_query(pull->context->exec, &step);
    g_autofree char *hex = pattern_capture("([0-9a-f]{64})", printed);
    if (!hex)
        return NULL;
    return g_strconcat("sha256:", hex, NULL);
}

/* Returns the image's digest once it is here, or NULL if it cannot be pulled. */
static char *pull_reference(Pull *pull, const char *reference)
{
    char *digest = local_digest(pull, reference);
    if (digest)
        return digest;
    Step step = {.label = "pull",
                 .doing = "pulling CI's image",
                 .argv = WORDS(pull->image->engine, "pull", reference),
                 .is_engine = true};
    g_autoptr(StepOutput) output = exec_run(pull->context->exec, &step, NULL);
    if (output)
        text_take(&pull->complaint, step_complaint(output));
    return local_digest(pull, reference);
}

/* Tags move, so the very image that CI had is tried first. */
static bool pull_by_digest(Pull *pull)
{
    const Recipe *recipe = pull->context->task->recipe;
    if (!recipe->image_digest)
        return false;
    g_autofree char *untagged = pattern_replace("(?::[\\w.-]+)?(?:@.*)?$", recipe->image, "");
    g_autofree char *reference = g_strconcat(untagged, "@", recipe->image_digest, NULL);
    g_autofree char *digest = pull_reference(pull, reference);
    if (!digest)
        return false;
    text_set(&pull->image->reference, reference);
    text_take(&pull->image->identity, g_strconcat(recipe->image, "@", recipe->image_digest, NULL));
    return true;
}

static bool pull_image(void *data, GError **error)
{
    Pull *pull = data;
    Image *image = pull->image;
    const Recipe *recipe = pull->context->task->recipe;
    if (!g_path_is_absolute(image->engine))
        return fail(
            error, ERROR_UNANSWERED,
            "--container needs podman or docker, and %s is not installed: apt install podman",
            image->engine);
    if (pull_by_digest(pull)) {
        notes_compare(pull->context->notes, ROW_IMAGE, image->identity, image->identity, false);
        return true;
    }

    g_autofree char *digest = pull_reference(pull, recipe->image);
    if (!digest)
        return fail(error, ERROR_UNANSWERED, "%s cannot pull %s: %s", image->engine, recipe->image,
                    text_or(pull->complaint, "it did not start"));
    text_take(&image->identity, g_strconcat(recipe->image, "@", digest, NULL));
    g_autofree char *in_ci = strv_join("@", WORDS(recipe->image, recipe->image_digest));
    notes_compare(pull->context->notes, ROW_IMAGE, in_ci, image->identity,
                  recipe->image_digest != NULL);
    return true;
}

Image *image_obtain(const Context *context, GError **error)
{
    const char *name = context->task->recipe->image;
    if (!name) {
        fail(error, ERROR_USAGE,
             "--container needs CI's image, and none is known; set `image` in the recipe");
        return NULL;
    }
    g_autoptr(Image) image = image_new();
    image->reference = g_strdup(name);
    image->identity = g_strdup(name);
    image->engine = find_engine(error);
    if (!image->engine)
        return NULL;

    Pull pull = {context, image};
    bool pulled = exec_chore(context->exec, &(Chore){pull_image, &pull}, error);
    g_free(pull.complaint);
    if (!pulled)
        return NULL;
    return g_steal_pointer(&image);
}
