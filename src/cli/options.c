/* GOption splits the command line. Here the values are stored, and checked together. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/ui.h"
#include "cli/cli.h"
#include "device/selector.h"
#include "exec/access.h"
#include "toolchain/users_tree.h"

#define UNTIL_FAIL_SECONDS 600

/* The word after an option whose value may be left out can be the command's own argument. So such
 * a value is held back until all the words have been seen. */
typedef struct {
    const OptionSpec *spec;
    const char *value; /* interned */
} HeldValue;

typedef struct {
    const CliCommand *command;
    Options *options;
    GPtrArray *held;
} Parser;

/* GOption gives the name as it was typed, with its dashes. Two commands may each have their own
 * option of one name. */
static const OptionSpec *spec_named(const CliCommand *command, const char *typed)
{
    SPECS_EACH (spec) {
        bool is_named = text_equal(spec->name, text_after(typed, "--")) || typed[1] == spec->letter;
        if (is_named && option_applies(spec, command))
            return spec;
    }
    g_assert_not_reached();
}

static gboolean store(const char *name, const char *value, void *data, GError **error)
{
    Parser *parser = data;
    const OptionSpec *spec = spec_named(parser->command, name);
    if (!spec->implied)
        return option_spec_read(spec, value, parser->options, error);
    HeldValue held = {spec, g_intern_string(value)};
    g_ptr_array_add(parser->held, g_memdup2(&held, sizeof held));
    return TRUE;
}

static bool may_be_argument(const char *word)
{
    return word && (strstr(word, "://") || text_equal(word, "-") ||
                    (file_exists(word) && !g_file_test(word, G_FILE_TEST_IS_DIR)));
}

static bool store_held_values(const CliCommand *command, const Parser *parser, GError **error)
{
    Options *options = parser->options;
    ARRAY_EACH (HeldValue, held, parser->held) {
        const OptionSpec *spec = held->spec;
        bool is_argument =
            strv_count(options->arguments) < command->most && may_be_argument(held->value);
        if (is_argument)
            strv_add(&options->arguments, held->value);
        g_autofree char *implied = is_argument || !held->value ? spec->implied() : NULL;
        if (!option_spec_read(spec, text_or(implied, held->value), options, error))
            return false;
    }
    return true;
}

static GOptionEntry entry_for(const OptionSpec *spec)
{
    GOptionEntry entry = {.long_name = spec->name,
                          .short_name = spec->letter,
                          .flags = G_OPTION_FLAG_FILENAME,
                          .arg = G_OPTION_ARG_CALLBACK,
                          .arg_data = G_GNUC_EXTENSION(void *) store};
    if (spec->field.type == FIELD_BOOL)
        entry.flags |= G_OPTION_FLAG_NO_ARG;
    if (spec->implied)
        entry.flags |= G_OPTION_FLAG_OPTIONAL_ARG;
    return entry;
}

static GOptionContext *context_for(const CliCommand *command, Parser *parser)
{
    GOptionContext *context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", parser, NULL);
    SPECS_EACH (spec) {
        GOptionEntry entries[] = {entry_for(spec), {0}};
        if (option_applies(spec, command))
            g_option_group_add_entries(group, entries);
    }
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, FALSE);
    return context;
}

static bool explain_refusal(const CliCommand *command, const GError *refusal, GError **error)
{
    g_auto(GStrv) names = NULL;
    SPECS_EACH (spec)
        if (option_applies(spec, command))
            strv_add(&names, spec->name);
    g_autofree char *typed = pattern_capture("--([\\w-]+)", refusal->message);
    const char *meant = NULL;
    if (typed && refusal->code == G_OPTION_ERROR_UNKNOWN_OPTION)
        meant = text_closest(typed, names);
    if (meant)
        return fail(error, ERROR_USAGE, "%s has no option --%s; did you mean --%s?", command->name,
                    typed, meant);
    return fail(error, ERROR_USAGE, "%s; see `cirepro %s --help`", refusal->message, command->name);
}

static bool reconcile(const CliCommand *command, Options *options, GError **error)
{
    Overrides *overrides = &options->overrides;
    guint count = strv_count(options->arguments);
    if (count < command->fewest || count > command->most)
        return fail(error, ERROR_USAGE, "usage: cirepro %s %s [OPTION...]; see `cirepro %s --help`",
                    command->name, command->arguments, command->name);
    if (overrides->working_tree && overrides->rev)
        return fail(error, ERROR_USAGE,
                    "--working-tree already decides the commit; leave out --rev");
    if (overrides->toolchain && overrides->from && overrides->from != FROM_OVERLAY)
        return fail(error, ERROR_USAGE,
                    "--toolchain and --from both choose the toolchain; give one");
    return !overrides->device || selector_check(overrides->device, error);
}

/* Returns whether the replay is to run CI's steps. */
static bool settle_steps(Overrides *overrides)
{
    if (overrides->from == FROM_STEPS) {
        overrides->from = FROM_ANY;
        overrides->rung = RUNG_STEPS;
    }
    return overrides->rung == RUNG_STEPS;
}

static void settle_until_fail(Overrides *overrides)
{
    if (!overrides->until_fail)
        return;
    overrides->mode.enough = 1;
    if (overrides->repeat)
        return;
    overrides->repeat = LIMIT_REPEATS;
    if (overrides->budget <= 0)
        overrides->budget = UNTIL_FAIL_SECONDS;
}

/* Of the changes to a tree, only a patch can be carried to other commits. */
static void leave_out_working_tree(Overrides *overrides)
{
    if (overrides->working_tree)
        ui_note("a bisection tests commits, so your working tree%s is left out",
                overrides->build ? ", with its build," : "");
    overrides->working_tree = false;
    text_set(&overrides->build, NULL);
}

bool options_parse(const CliCommand *command, char **argv, Options *options, GError **error)
{
    /* GLib takes no value that is joined to a short option. */
    g_auto(GStrv) words = NULL;
    STRV_EACH (word, argv)
        strv_take(&words, pattern_replace("^-j(\\d+)$", *word, "--jobs=$1"));

    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
    Parser parser = {command, options, held};
    g_autoptr(GOptionContext) context = context_for(command, &parser);
    g_autoptr(GError) refusal = NULL;
    g_option_context_parse_strv(context, &words, &refusal);
    if (refusal && refusal->domain == G_OPTION_ERROR)
        return explain_refusal(command, refusal, error);
    if (refusal)
        return fail_with(error, &refusal);

    strv_extend(&options->arguments, words + 1);
    strv_remove(options->arguments, "--");
    if (!store_held_values(command, &parser, error))
        return false;
    if (options->help)
        return true;
    if (!reconcile(command, options, error))
        return false;
    options->overrides.mode.steps_typed = settle_steps(&options->overrides);
    bool bisects = command->takes & TAKES_BISECT;
    if (!options_read_recipe(command, options, error) ||
        (!bisects && !users_tree_adopt(&options->overrides, error)) ||
        !destinations_check(command, options, error))
        return false;
    settle_steps(&options->overrides);
    options->overrides.no_sandbox |= access_is_switched_off();
    options->overrides.mode.yes_typed = options->overrides.yes;
    options->chosen = overrides_copy(&options->overrides);
    settle_until_fail(&options->overrides);
    if (bisects)
        leave_out_working_tree(&options->overrides);
    return true;
}

void options_clear(Options *options)
{
    SPECS_EACH (spec)
        option_spec_clear(spec, options);
    schema_assign(&overrides_schema, &options->overrides, &(Overrides){0});
    overrides_free(options->chosen);
    g_strfreev(options->arguments);
    recipe_free(options->recipe);
}
