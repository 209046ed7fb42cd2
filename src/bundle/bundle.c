#include "bundle/bundle.h"

#include "base/text.h"
#include "base/ui.h"
#include "bundle/contents.h"
#include "log/command.h"
#include "replay/replay.h"
#include "runner/lit_results.h"

#include <stdio.h>
#include <stdlib.h>

static const Field bundle_fields[] = {
    {FIELD(Bundle, directory, FIELD_TEXT)},
    {FIELD(Bundle, test, FIELD_TEXT)},
    {FIELD(Bundle, signature, FIELD_TEXT)},
    {FIELD(Bundle, files, FIELD_WORDS)},
    {FIELD(Bundle, original_bytes, FIELD_COUNT), .zero_is_unknown = true},
    {FIELD(Bundle, reduced_bytes, FIELD_COUNT), .zero_is_unknown = true},
    {0},
};
SCHEMA_DEFINE(Bundle, bundle, bundle_fields, 0);

typedef struct {
    const BundleOrder *order;
    const char *draft; /* The bundle is made in this directory, beside the one that was ordered. */
    Bundle *made;
    GError *trouble;
} Making;

static bool check_order(const BundleOrder *order, const Overrides *overrides, GError **error)
{
    if (overrides->container)
        return fail(error, ERROR_USAGE,
                    "a bundle runs outside CI's image, so leave out --container");
    g_auto(GStrv) present = directory_list(order->directory);
    if (strv_count(present))
        return fail(error, ERROR_USAGE, "'%s' is not empty", order->directory);
    if (file_exists(order->directory) && !g_file_test(order->directory, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_USAGE, "'%s' is not a directory", order->directory);
    if (order->reduce)
        return reduction_check_terms(&order->terms, error);
    return true;
}

/* This is asked before the replay, so that nothing is built in vain. */
static bool check_stands_alone(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Task) task = task_new(recipe, overrides, error);
    if (!task)
        return false;
    ARRAY_EACH (Obstacle, obstacle, task->obstacles)
        return fail(error, ERROR_UNANSWERED, "there is nothing to bundle: %s", obstacle->reason);
    const Failure *failure = recipe->failures->pdata[0];
    if (!task_needs_only_toolchain(task))
        return fail(
            error, ERROR_UNANSWERED,
            "%s cannot stand alone: it needs the project's build tree. Only the lit tests "
            "of a suite that needs just a toolchain can be bundled; share the recipe instead",
            text_or(failure->test, "this failure"));
    if (failure->kind == KIND_UNEXPECTED_PASS)
        return fail(error, ERROR_UNANSWERED,
                    "%s cannot stand alone: only lit knows that it should fail", failure->test);
    return true;
}

/* The commands are those of the first run, which may have passed and gone on to later ones. */
static GStrv commands_up_to_failure(const Scene *scene, const TestResult *test, GError **error)
{
    const Failure *failure = &test->observed;
    g_auto(GStrv) commands = NULL;
    gint64 alike = 0;
    STRV_EACH (command, scene->commands) {
        strv_add(&commands, *command);
        g_autofree char *key = command_key(*command);
        if (text_equal(key, failure->command))
            alike++;
        if (alike == MAX(failure->occurrence, 1))
            return g_steal_pointer(&commands);
    }
    fail(error, ERROR_UNANSWERED, "%s cannot stand alone: lit does not show which command failed",
         test->test);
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

static Bundle *write_draft(const Making *making, const Result *result, const Scene *scene,
                           GError **error)
{
    const TestResult *test = result->tests->pdata[0];
    g_auto(GStrv) commands = commands_up_to_failure(scene, test, error);
    if (!commands)
        return NULL;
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
        path_join(checkout, bench->suite->standalone, lit_path_in_suite(test->test));

    g_autoptr(Scrubber) scrubber = scrubber_new();
    scrubber_learn(scrubber, &result_schema, result);
    Specimen specimen = {.result = result,
                         .test = test,
                         .test_file = test_file,
                         .checkout = checkout,
                         .directory = directory,
                         .toolchain = root,
                         .compiler = compiler,
                         .commands = commands,
                         .variables = bench->placement->variables,
                         .asked = bench->context->task->recipe->environment,
                         .environment = scene->environment,
                         .machine = exec_environment(bench->context->exec),
                         .sandbox = exec_sandbox(bench->context->exec),
                         .no_sandbox = bench->context->task->overrides->no_sandbox,
                         .scrubber = scrubber};
    return contents_write(&specimen, making->order, making->draft, error);
}

/* The trouble is kept from the replay, which would take it for the reason of a verdict. */
static bool visit(const Result *result, const Scene *scene, G_GNUC_UNUSED char *const *wrapper,
                  void *data, G_GNUC_UNUSED GError **error)
{
    Making *making = data;
    if (result->verdict == VERDICT_REPRODUCED && !making->made && !making->trouble)
        making->made = write_draft(making, result, scene, &making->trouble);
    return true;
}

static Bundle *replay_into(const char *draft, const Recipe *recipe, const Overrides *overrides,
                           const BundleOrder *order, GError **error)
{
    /* The budget is the reduction's. */
    g_autoptr(Overrides) unhurried = overrides_copy(overrides);
    unhurried->budget = 0;
    Making making = {.order = order, .draft = draft};
    g_autoptr(Result) result =
        replay_and_visit(recipe, unhurried, &(Visitor){visit, &making}, error);
    g_autoptr(Bundle) made = making.made;
    g_autoptr(GError) trouble = making.trouble;
    if (!result)
        return NULL;
    if (trouble)
        fail_with(error, &trouble);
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
                text_or(first->test, "the job's"));
    g_ptr_array_set_size(narrowed->failures, 1);
    return narrowed;
}

Bundle *bundle_make(const Recipe *recipe, const Overrides *overrides, const BundleOrder *order,
                    GError **error)
{
    if (!check_order(order, overrides, error))
        return NULL;
    g_autoptr(Recipe) narrowed = first_failure_of(recipe);
    if (!check_stands_alone(narrowed, overrides, error))
        return NULL;

    g_autofree char *target = g_canonicalize_filename(order->directory, NULL);
    g_autofree char *draft = make_draft_directory(target, error);
    if (!draft)
        return NULL;
    g_autoptr(Bundle) bundle = replay_into(draft, narrowed, overrides, order, error);
    if (bundle && rename(draft, target) == 0)
        return g_steal_pointer(&bundle);
    if (bundle)
        fail_errno(error, "cannot make '%s'", order->directory);
    tree_remove(draft, NULL);
    return NULL;
}
