#include "bundle/bundle.h"

#include "base/files.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/ui.h"
#include "bundle/readme.h"
#include "bundle/rehearsal.h"
#include "bundle/script.h"
#include "failure/command_key.h"
#include "replay/replay.h"
#include "runner/runner.h"

#include <stdio.h>
#include <stdlib.h>

static const Field bundle_fields[] = {
    {FIELD(Bundle, directory, FIELD_TEXT)},
    {FIELD(Bundle, test, FIELD_TEXT)},
    {FIELD(Bundle, signature, FIELD_TEXT)},
    {FIELD(Bundle, files, FIELD_WORDS)},
    {FIELD(Bundle, commit, FIELD_TEXT)},
    {FIELD(Bundle, needs_toolchain, FIELD_BOOL)},
    {FIELD(Bundle, original_bytes, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Bundle, reduced_bytes, FIELD_COUNT), .zero_is_unknown = true},
    {0},
};
SCHEMA_DEFINE(Bundle, bundle, bundle_fields, 0);

typedef struct {
    const BundleRequest *request;
    const char
        *draft; /* The bundle is made in this directory, beside the one that was asked for. */
    Bundle *made;
    GError *trouble;
} BundleDraft;

static GStrv files_of(const char *directory)
{
    g_auto(GStrv) paths = directory_find(directory, "*");
    GStrv files = NULL;
    STRV_EACH (path, paths)
        strv_add(&files, *path + strlen(directory) + 1);
    return files;
}

static bool check_privacy(const FailedTest *failed, const char *directory, GError **error)
{
    g_auto(GStrv) files = files_of(directory);
    STRV_EACH (file, files) {
        g_autofree char *path = path_join(directory, *file);
        if (scrubber_finds_in_file(failed->scrubber, path))
            return fail(
                error, ERROR_UNANSWERED,
                "the test cannot stand alone: %s would hold a secret, or a path of this machine",
                *file);
    }
    return true;
}

/* The runtime writes out each kernel image that it is about to compile, if it is asked to. */
static Rehearsal *rehearse(const FailedTest *failed, const char *directory, GError **error)
{
    g_auto(GStrv) environment = rehearsal_environment(failed);
    if (!failed->pinned)
        map_set(&environment, "SYCL_DUMP_IMAGES", "1");
    ui_note("running the bundle from another directory");
    return rehearsal_run(failed, directory, failed->toolchain, environment, error);
}

static bool add_spirv(const FailedTest *failed, const Rehearsal *rehearsal, const char *directory,
                      GError **error)
{
    g_auto(GStrv) images = directory_glob(rehearsal->work, "sycl_*.spv");
    STRV_EACH (image, images) {
        g_autofree char *copy = path_join(directory, "spirv", text_basename(*image));
        if (scrubber_finds_in_file(failed->scrubber, *image))
            ui_note("%s is left out, since it holds a path of this machine", text_basename(*image));
        else if (!file_copy(*image, copy, error))
            return false;
    }
    return true;
}

static bool add_readme(const FailedTest *failed, const Rehearsal *rehearsal, const char *directory,
                       GError **error)
{
    g_auto(GStrv) files = files_of(directory);
    scrubber_hide_directory(failed->scrubber, rehearsal->work, "$work");
    if (failed->toolchain)
        scrubber_hide_directory(failed->scrubber, failed->toolchain, "$toolchain");
    if (failed->pinned) {
        scrubber_hide_directory(failed->scrubber, failed->checkout, "$src");
        scrubber_hide_directory(failed->scrubber, failed->pinned->tree->directory, "$build");
    }
    g_autofree char *whole = readme_write(failed, files, rehearsal->output);
    g_autofree char *text = scrubber_text(failed->scrubber, whole);
    g_autofree char *path = path_join(directory, "README.md");
    return file_write(path, text, error);
}

/* Replaces *rehearsal with that of the reduced test, if that still fails in the same way. */
static bool reduce(const FailedTest *failed, const BundleRequest *request, const char *directory,
                   const char *test, Rehearsal **rehearsal, Bundle *bundle, GError **error)
{
    g_autofree char *path = path_join(directory, "src", test);
    bundle->original_bytes = tree_size(path);
    if (!reduction_run(failed, &request->reduction, directory, test, (*rehearsal)->seconds, error))
        return false;
    g_autoptr(Rehearsal) reduced = rehearse(failed, directory, error);
    if (!reduced)
        return false;

    g_autofree char *place_of_original = g_strconcat(path, ".orig", NULL);
    if (rehearsal_shows_failure(reduced, failed)) {
        rehearsal_free(*rehearsal);
        *rehearsal = g_steal_pointer(&reduced);
        bundle->reduced_bytes = tree_size(path);
    } else {
        ui_note(
            "the reduced test does not fail with the same signature, so the whole test is kept");
        text_set(&place_of_original, path);
        bundle->reduced_bytes = bundle->original_bytes;
    }
    return file_copy(failed->test_file, place_of_original, error);
}

/* Completes what the directory holds with its script, and proves that it works. */
static Rehearsal *add_script(const FailedTest *failed, const char *script, const char *directory,
                             GError **error)
{
    g_autofree char *path = path_join(directory, "run.sh");
    if (!file_write_script(path, script, error) || !check_privacy(failed, directory, error))
        return NULL;
    g_autoptr(Rehearsal) rehearsal = rehearse(failed, directory, error);
    if (!rehearsal || rehearsal_shows_failure(rehearsal, failed))
        return g_steal_pointer(&rehearsal);
    g_autofree char *ending = text_last_lines(rehearsal->output, 3);
    fail(error, ERROR_UNANSWERED,
         "the test cannot stand alone: outside %s, it does not fail in the same way.\n"
         "run.sh said: %s\n%.600s",
         failed->pinned ? "the replay" : "lit and its checkout", rehearsal->conclusion, ending);
    return NULL;
}

static bool write_test(const FailedTest *failed, const BundleRequest *request,
                       const char *directory, Bundle *bundle, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_find(failed, error);
    g_autofree char *src = path_join(directory, "src");
    if (!inputs || !inputs_copy(inputs, src, error))
        return false;
    g_autofree char *script = script_of_test(failed, inputs);
    g_autoptr(Rehearsal) rehearsal = add_script(failed, script, directory, error);
    if (!rehearsal)
        return false;

    const char *test = inputs_relative(inputs, inputs->files[0]);
    if (request->reduce && !reduce(failed, request, directory, test, &rehearsal, bundle, error))
        return false;
    return add_spirv(failed, rehearsal, directory, error) &&
           add_readme(failed, rehearsal, directory, error);
}

static bool write_pinned(const FailedTest *failed, const char *directory, GError **error)
{
    g_autofree char *patch = path_join(directory, PATCH_FILE);
    if (failed->pinned->patch && !file_write(patch, failed->pinned->patch, error))
        return false;
    g_autofree char *script = script_of_pinned(failed);
    g_autoptr(Rehearsal) rehearsal = add_script(failed, script, directory, error);
    return rehearsal && add_readme(failed, rehearsal, directory, error);
}

static bool check_request(const BundleRequest *request, const Overrides *overrides, GError **error)
{
    if (overrides->container)
        return fail(error, ERROR_USAGE,
                    "a bundle runs outside CI's image, so leave out --container");
    g_auto(GStrv) present = directory_list(request->directory);
    if (strv_count(present))
        return fail(error, ERROR_USAGE, "'%s' is not empty", request->directory);
    if (request->reduce)
        return reduction_check(&request->reduction, error);
    return true;
}

static bool is_googletest_case(const Task *task, const Failure *failure)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (batch->suite->runner == RUNNER_GTEST ||
            (batch->suite->runner == RUNNER_CTEST && failure->fault.cases))
            return true;
    return false;
}

static bool is_standalone_lit_test(const Task *task)
{
    ARRAY_EACH (Batch, batch, task->batches)
        if (batch->suite->runner != RUNNER_LIT)
            return false;
    return task_needs_only_toolchain(task);
}

/* Asked before the replay, so that nothing is built in vain. */
static bool check_stands_alone(const Recipe *recipe, const Overrides *overrides,
                               const BundleRequest *request, GError **error)
{
    g_autoptr(Task) task = task_new(recipe, overrides, error);
    if (!task)
        return false;
    ARRAY_EACH (Obstacle, obstacle, task->obstacles)
        return fail(error, ERROR_UNANSWERED, "there is nothing to bundle: %s", obstacle->reason);
    const Failure *failure = recipe->failures->pdata[0];
    if (overrides->rung > RUNG_BINARY)
        return fail(error, ERROR_USAGE, "a bundle holds one test or binary, and not CI's %s",
                    rung_names[overrides->rung]);
    bool is_case = is_googletest_case(task, failure);
    if (!is_case && !is_standalone_lit_test(task))
        return fail(error, ERROR_UNANSWERED,
                    "%s cannot stand alone: it is neither a googletest case nor a lit test that "
                    "needs just a toolchain; share the recipe instead",
                    text_or(failure->what.name, "this failure"));
    if (is_case && overrides->build)
        return fail(
            error, ERROR_USAGE,
            "a bundle builds the case with CI's options; use --working-tree in place of --build");
    if (is_case && request->reduce)
        return fail(error, ERROR_USAGE,
                    "--reduce shrinks only a lit test, and not a googletest case");
    if (failure->fault.kind == KIND_UNEXPECTED_PASS)
        return fail(error, ERROR_UNANSWERED,
                    "%s cannot stand alone: only lit knows that it should fail",
                    failure->what.name);
    return true;
}

/* The commands are those of the first run, which may have passed and gone on to later ones. */
static GStrv commands_up_to_failure(const Scene *scene, const FailedTest *failed, GError **error)
{
    const Fault *fault = &failed->failure->fault;
    g_auto(GStrv) commands = failed->building ? g_strdupv((char **)scene->building) : NULL;
    gint64 alike = 0;
    STRV_EACH (command, scene->commands) {
        strv_add(&commands, *command);
        g_autofree char *key = command_key(*command);
        if (text_equal(key, fault->command))
            alike++;
        if (alike == MAX(fault->occurrence, 1))
            return g_steal_pointer(&commands);
    }
    fail(error, ERROR_UNANSWERED, "%s cannot stand alone: lit does not show which command failed",
         failed->test->test);
    return NULL;
}

static char *real_path(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : g_strdup(path);
}

/* lit follows the links in some paths and not in others. Either spelling may hold the other. */
static void spell_really(GStrv commands, const char *given, const char *real)
{
    bool real_is_longer = strlen(real) > strlen(given);
    for (char **command = commands; *command; command++) {
        text_take(command, text_replace(*command, real_is_longer ? real : given, "\1"));
        text_take(command, text_replace(*command, real_is_longer ? given : real, "\1"));
        text_take(command, text_replace(*command, "\1", real));
    }
}

static bool draft_test(const BundleDraft *drafting, const Scene *scene, FailedTest failed,
                       Bundle *bundle, GError **error)
{
    failed.building = scene->build_failure ? 0 : strv_count(scene->building);
    g_auto(GStrv) commands = commands_up_to_failure(scene, &failed, error);
    if (!commands)
        return false;
    const Bench *bench = scene->bench;
    const Toolchain *toolchain = bench->build->toolchain;
    g_autofree char *checkout = real_path(bench->build->tests_directory);
    g_autofree char *directory = real_path(scene->directory);
    g_autofree char *root = real_path(toolchain->root);
    spell_really(commands, bench->build->tests_directory, checkout);
    spell_really(commands, scene->directory, directory);
    spell_really(commands, toolchain->root, root);
    g_autofree char *compiler = path_join(root, toolchain->compiler + strlen(toolchain->root));
    g_autofree char *test_file =
        path_join(checkout, bench->suite->standalone, test_id(failed.test->test).path);

    failed.test_file = test_file;
    failed.checkout = checkout;
    failed.directory = directory;
    failed.toolchain = root;
    failed.compiler = compiler;
    failed.commands = commands;
    bundle->needs_toolchain = true;
    return write_test(&failed, drafting->request, drafting->draft, bundle, error);
}

static bool draft_case(const BundleDraft *drafting, const Scene *scene, FailedTest failed,
                       Bundle *bundle, GError **error)
{
    if (!scene->command)
        return fail(error, ERROR_UNANSWERED, "%s cannot stand alone: its command is not known",
                    failed.test->test);
    g_autoptr(PinnedBuild) pinned =
        pinned_build_describe(scene->bench, failed.result->commit, error);
    if (!pinned)
        return false;
    g_autofree char *place = shell_quote(scene->directory);
    g_autofree char *command =
        g_strdup_printf("mkdir -p %s && cd %s && %s", place, place, scene->command);

    failed.pinned = pinned;
    failed.checkout = pinned->tree->sources;
    failed.directory = scene->directory;
    failed.toolchain = pinned->tree->tool_root;
    if (failed.toolchain)
        failed.compiler = scene->bench->build->toolchain->compiler;
    failed.commands = WORDS(command);
    bundle->commit = g_strdup(pinned->commit);
    bundle->needs_toolchain = failed.toolchain != NULL;
    return write_pinned(&failed, drafting->draft, error);
}

static Bundle *write_draft(const BundleDraft *drafting, const Result *result, const Scene *scene,
                           GError **error)
{
    const TestResult *test = result->tests->pdata[0];
    const Context *context = scene->bench->context;
    g_autoptr(Scrubber) scrubber = scrubber_new();
    scrubber_learn(scrubber, &result_schema, result);
    FailedTest failed = {.result = result,
                         .test = test,
                         .failure = scene->build_failure ? scene->build_failure : &test->observed,
                         .variables = scene->bench->placement->variables,
                         .asked = context->task->recipe->environment,
                         .environment = scene->environment,
                         .machine = exec_environment(context->exec),
                         .sandbox = exec_sandbox(context->exec),
                         .no_sandbox = context->task->overrides->no_sandbox,
                         .scrubber = scrubber};
    g_autoptr(Bundle) bundle = bundle_new();
    bool written = scene->bench->suite->runner == RUNNER_LIT
                       ? draft_test(drafting, scene, failed, bundle, error)
                       : draft_case(drafting, scene, failed, bundle, error);
    if (!written)
        return NULL;
    bundle->directory = g_strdup(drafting->request->directory);
    bundle->test = g_strdup(test->test);
    bundle->signature = g_strdup(failed.failure->fault.signature);
    bundle->files = files_of(drafting->draft);
    return g_steal_pointer(&bundle);
}

/* The trouble is kept from the replay, which would take it for the reason of a verdict. */
static bool visit(const Result *result, const Scene *scene, G_GNUC_UNUSED char *const *wrapper,
                  void *data, G_GNUC_UNUSED GError **error)
{
    BundleDraft *drafting = data;
    if (result->verdict == VERDICT_REPRODUCED && !drafting->made && !drafting->trouble)
        drafting->made = write_draft(drafting, result, scene, &drafting->trouble);
    return true;
}

static Bundle *replay_into(const char *draft, const Recipe *recipe, const Overrides *overrides,
                           const BundleRequest *request, GError **error)
{
    /* The budget is the reduction's. */
    g_autoptr(Overrides) unhurried = overrides_copy(overrides);
    unhurried->budget = 0;
    BundleDraft drafting = {.request = request, .draft = draft};
    g_autoptr(Result) result =
        replay_and_visit(recipe, unhurried, &(Visitor){visit, &drafting}, error);
    g_autoptr(Bundle) made = drafting.made;
    g_autoptr(GError) trouble = drafting.trouble;
    if (!result)
        return NULL;
    if (trouble)
        fail_with(error, &trouble);
    else if (!made && result->verdict == VERDICT_REPRODUCED)
        fail(error, ERROR_UNANSWERED, "the failure is in no one case; name one with --test");
    else if (!made)
        fail(error, ERROR_UNANSWERED,
             "there is nothing to bundle, since the verdict here is %s: %s",
             verdict_names[result->verdict],
             text_or(result->reason,
                     "`cirepro replay` says more, and --repeat helps if it is flaky"));
    return g_steal_pointer(&made);
}

static char *make_draft_directory(const char *target, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(target);
    if (!directory_make(parent, error))
        return NULL;
    g_autofree char *draft = g_strconcat(target, ".XXXXXX", NULL);
    if (!g_mkdtemp_full(draft, 0777)) {
        fail_errno(error, "cannot make '%s'", draft);
        return NULL;
    }
    return g_steal_pointer(&draft);
}

static Recipe *first_failure_of(const Recipe *recipe)
{
    Recipe *narrowed = recipe_copy(recipe);
    const Failure *first = narrowed->failures->pdata[0];
    if (narrowed->failures->len > 1)
        ui_note("bundling the first failure, %s; --test chooses another",
                text_or(first->what.name, "the job's"));
    g_ptr_array_set_size(narrowed->failures, 1);
    return narrowed;
}

Bundle *bundle_make(const Recipe *recipe, const Overrides *overrides, const BundleRequest *request,
                    GError **error)
{
    if (!check_request(request, overrides, error))
        return NULL;
    g_autoptr(Recipe) narrowed = first_failure_of(recipe);
    if (!check_stands_alone(narrowed, overrides, request, error))
        return NULL;

    g_autofree char *target = g_canonicalize_filename(request->directory, NULL);
    g_autofree char *draft = make_draft_directory(target, error);
    if (!draft)
        return NULL;
    g_autoptr(Bundle) bundle = replay_into(draft, narrowed, overrides, request, error);
    if (bundle && rename(draft, target) == 0)
        return g_steal_pointer(&bundle);
    if (bundle)
        fail_errno(error, "cannot make '%s'", request->directory);
    tree_remove(draft, NULL);
    return NULL;
}
