#include "exec/container.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "exec/backend.h"
#include "exec/engine.h"
#include "recipe/config.h"

#include <unistd.h>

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

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

typedef struct {
    Executor base;
    Executor *outer;
    Image *image;
    GStrv options; /* The engine gets these for every step. */
} Container;

static Executor *outer_of(const Executor *exec)
{
    return ((const Container *)exec)->outer;
}

static void add_volumes(GStrv *argv, const Sandbox *shared)
{
    g_autofree char *cache = cache_path("/");
    STRV_EACH (directory, shared->writable)
        engine_add_volume(argv, *directory, SHARE_WRITABLE, true);
    STRV_EACH (directory, shared->readable)
        if (path_check_links(*directory, NULL))
            engine_add_volume(argv, *directory, SHARE_READ_ONLY, path_is_within(*directory, cache));
}

/* Returns what goes before a command to run it in the image, with these options for the engine. */
static GStrv wrapper_of(const Container *container, char *const *options, const char *directory,
                        const char *remarks, char *const *environment)
{
    GStrv argv = g_strdupv(WORDS(container->image->engine, "run", "--rm"));
    strv_extend(&argv, options);
    strv_extend(&argv, container->options);
    add_volumes(&argv, container->base.sandbox);
    strv_addf(&argv, "--workdir=%s", text_or(directory, container->base.work));
    g_auto(GStrv) entry = engine_entry(container->image->reference, remarks, environment);
    strv_extend(&argv, entry);
    return argv;
}

/* Keeps a list for as long as the array lives, and returns it. */
static GStrv keep(GPtrArray *lists, GStrv list)
{
    g_ptr_array_add(lists, list);
    return list;
}

static GPtrArray *lists_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
}

static GStrv after(char *const *wrapper, char *const *command)
{
    GStrv argv = g_strdupv((char **)wrapper);
    strv_extend(&argv, command);
    return argv;
}

/* Returns the step that runs the engine for this one. Its words are kept in `lists`. */
static Step wrap_step(Executor *exec, const Step *step, const char *remarks, GPtrArray *lists)
{
    const Container *container = (Container *)exec;
    g_autofree char *name = g_strdup_printf("cirepro-%08x%08x", g_random_int(), g_random_int());
    g_auto(GStrv) environment = exec_step_environment(exec, step);
    g_auto(GStrv) wrapper =
        wrapper_of(container, WORDS("--name", name), step->directory, remarks, environment);

    Step wrapped = {
        .label = step->label, .doing = step->doing, .timeout = step->timeout, .is_engine = true};
    wrapped.argv = keep(lists, after(wrapper, step->argv));
    wrapped.on_stop = keep(lists, g_strdupv(WORDS(container->image->engine, "kill", name)));
    if (step->by_hand)
        wrapped.by_hand = keep(lists, after(wrapper, step->by_hand));
    return wrapped;
}

static bool container_run(Executor *exec, const Step *steps, const GPtrArray *outputs,
                          GError **error)
{
    g_autoptr(GPtrArray) lists = lists_new();
    g_autofree Step *wrapped = g_new(Step, outputs->len);
    g_auto(GStrv) remarks = NULL;
    for (guint i = 0; i < outputs->len; i++) {
        strv_addf(&remarks, "%s/ending-%u", exec->work, i);
        wrapped[i] = wrap_step(exec, &steps[i], remarks[i], lists);
    }
    Executor *outer = outer_of(exec);
    if (!outer->backend->run(outer, wrapped, outputs, error))
        return false;
    for (guint i = 0; i < outputs->len; i++) {
        StepOutput *output = outputs->pdata[i];
        g_autofree char *said = file_read(remarks[i], MIB, NULL, NULL);
        output->status = engine_true_status(output->status, said);
        exec_remove(exec, remarks[i], NULL);
    }
    return true;
}

static char *container_query(Executor *exec, const Step *step)
{
    g_autoptr(GPtrArray) lists = lists_new();
    Step wrapped = wrap_step(exec, step, "/dev/null", lists);
    return exec_query(outer_of(exec), &wrapped);
}

static char *container_spell(Executor *exec, const Step *step)
{
    g_autoptr(GPtrArray) lists = lists_new();
    Step wrapped = wrap_step(exec, step, "/dev/null", lists);
    return exec_spell(outer_of(exec), &wrapped);
}

/* A question is a command whose output replaces the answer that was assumed. */
typedef struct {
    Executor *exec;
    char *const *argv;
    char *answer;
} Question;

static bool ask(void *data, G_GNUC_UNUSED GError **error)
{
    Question *question = data;
    text_take(&question->answer, exec_query(question->exec, &(Step){.argv = question->argv}));
    return true;
}

static char *ask_image(Executor *exec, char *const *argv, const char *assumed)
{
    Question question = {exec, argv, g_strdup(assumed)};
    exec_chore(exec, &(Chore){ask, &question}, NULL);
    return question.answer;
}

static char *container_find_program(Executor *exec, const char *name)
{
    return ask_image(exec, WORDS("sh", "-c", "command -v -- \"$1\"", "sh", name), name);
}

static bool container_finds(Executor *exec, const char *path)
{
    if (sandbox_can_read(exec->sandbox, path))
        return exec_finds(outer_of(exec), path);
    g_autofree char *found = ask_image(exec, WORDS("test", "-e", path), "");
    return found != NULL;
}

static bool container_chore(Executor *exec, const Chore *chore, GError **error)
{
    return exec_chore(outer_of(exec), chore, error);
}

static void container_announce(Executor *exec, const char *text)
{
    exec_announce(text, outer_of(exec));
}

static char *container_cache_path(const Executor *exec, const char *kind, const char *entry)
{
    return exec_cache_path(outer_of(exec), kind, entry);
}

static void container_comment(Executor *exec, const char *text)
{
    exec_comment(outer_of(exec), "%s", text);
}

static GStrv container_terminal_wrapper(Executor *exec, const char *directory,
                                        char *const *environment)
{
    const char *interactive = "-i";
    if (isatty(STDIN_FILENO))
        interactive = "-it";
    return wrapper_of((Container *)exec, WORDS(interactive), directory, "/dev/null", environment);
}

static void container_clear(Executor *exec)
{
    Container *container = (Container *)exec;
    image_free(container->image);
    g_strfreev(container->options);
}

static const Backend container_backend = {
    .run = container_run,
    .query = container_query,
    .find_program = container_find_program,
    .finds = container_finds,
    .chore = container_chore,
    .spell = container_spell,
    .announce = container_announce,
    .cache_entry = container_cache_path,
    .comment = container_comment,
    .terminal_wrapper = container_terminal_wrapper,
    .clear = container_clear,
};

/* Starts the image once, and takes its own search paths in place of the usual one. */
static bool read_search_paths(void *data, GError **error)
{
    Container *container = data;
    Executor *exec = &container->base;
    map_unset(&exec->environment, "PATH");
    Step step = {.label = "container", .argv = WORDS("env")};
    g_autoptr(StepOutput) listing = exec_run(exec, &step, error);
    if (!listing)
        return false;
    if (listing->status != 0) {
        g_autofree char *complaint = step_complaint(listing);
        return fail(error, ERROR_UNANSWERED, "%s cannot start %s: %s", container->image->engine,
                    container->image->reference, complaint);
    }

    g_auto(GStrv) entries = g_strsplit(listing->text, "\n", -1);
    STRV_EACH (entry, entries)
        if (pattern_match("^\\w*PATH=", *entry, NULL))
            strv_add(&exec->environment, *entry);
    return true;
}

static GStrv choose_options(Executor *outer, const Image *image)
{
    Engine engine = engine_describe(image->engine);
    g_auto(GStrv) nodes = directory_glob("/dev/dri", "renderD*");
    if (nodes && engine_loses_groups(&engine))
        exec_announce("without crun, podman cannot open a GPU that only a group may use: "
                      "apt install crun",
                      outer);
    return engine_options(&engine, nodes);
}

Executor *container_executor_new(Executor *outer, const Image *image, GError **error)
{
    Container *container = exec_new(sizeof(Container), &container_backend, outer->directory);
    g_autoptr(Executor) exec = &container->base;
    container->outer = outer;
    container->image = image_copy(image);
    container->options = choose_options(outer, image);
    exec->steps = outer->steps;
    exec->dry = outer->dry;
    text_take(&exec->identity, g_strconcat(image->identity, outer->identity, NULL));
    text_set(&exec->work, outer->work);
    exec_share(exec, exec->work, SHARE_WRITABLE);

    /* None of this machine's variables belongs in the image. */
    strv_replace(&exec->environment, g_strdupv(WORDS("PATH=" USUAL_PATH)));
    map_set(&exec->environment, "HOME", exec->work);
    if (!exec_chore(exec, &(Chore){read_search_paths, container}, error))
        return NULL;
    return g_steal_pointer(&exec);
}
