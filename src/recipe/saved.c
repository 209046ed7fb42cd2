#include "recipe/saved.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "device/selector.h"
#include "recipe/policy.h"

static const Factor *factor_of_option(const char *name)
{
    FACTORS_EACH (factor)
        if (text_equal(factor->option.name, name))
            return factor;
    return NULL;
}

static bool is_list(const Factor *factor)
{
    return factor->option.field.type == FIELD_WORDS || factor->option.field.type == FIELD_MAP;
}

/* Asks the policy about the value, as if CI's log had held it. What it lets through but does not
 * know is added to `unknown`. */
static bool policy_allows(const Recipe *recipe, const Factor *factor, const char *value,
                          GStrv *unknown)
{
    g_autoptr(Profile) profile = profile_load(recipe->profile, NULL);
    g_autoptr(Overrides) alone = overrides_new();
    if (!profile || !option_spec_read(&factor->option, value, alone, NULL))
        return false;
    g_autoptr(Recipe) trial = recipe_new();
    trial->configure.tool = recipe->configure.tool;
    factors_apply(alone, profile, trial);
    if (!policy_apply(trial, profile, unknown, NULL))
        return false;
    return !trial->dropped;
}

/* Whether a recipe may hold this value, which is so if it names no file or program. */
static bool is_portable(const Recipe *recipe, const Factor *factor, const char *value,
                        GStrv *unknown)
{
    if (factor->keeping != KEEP_VALUE || factor->option.form == FORM_FILE ||
        factor->option.form == FORM_DIRECTORY)
        return false;
    if (factor->option.field.type == FIELD_TEXT)
        return !strchr(value, '/');
    return !is_list(factor) || policy_allows(recipe, factor, value, unknown);
}

static void add_words(const Recipe *recipe, const Factor *factor, const Overrides *overrides,
                      GStrv *words, GString *withheld)
{
    const char *name = factor->option.name;
    g_auto(GStrv) values = option_spec_texts(&factor->option, overrides);
    STRV_EACH (value, values) {
        g_auto(GStrv) unknown = NULL;
        bool portable = is_portable(recipe, factor, *value, &unknown);
        if (!portable)
            g_string_append_printf(withheld, "%s=%s\n", name, *value);
        g_autofree char *word = g_strconcat("--", name, NULL);
        if (portable && factor->option.field.type != FIELD_BOOL)
            strv_addf(words, "%s=%s", word, *value);
        else
            strv_add_once(words, word);
    }
}

/* Files of earlier releases are named after the whole recipe, its comments included. So a comment
 * that is reworded needs a row here, or a saved recipe loses its --patch and --toolchain. */
static const struct {
    const char *now, *released;
} reworded_comments[] = {
    {"# The log did not show all of CI's options.",
     "# A pass of a source build is inconclusive until CI's options are given above."},
    {"# A pass is inconclusive until CI's failure has shown here in spite of these.",
     "# A pass is inconclusive until each of these is settled and removed."},
};

/* The whole checksum is used, so that nobody can make another recipe that finds the same file. */
static char *path_for(const char *text)
{
    g_autofree char *of_any_release = pattern_replace("(?m)^release: .*\\n", text, "");
    for (size_t i = 0; i < G_N_ELEMENTS(reworded_comments); i++)
        text_take(&of_any_release, text_replace(of_any_release, reworded_comments[i].now,
                                                reworded_comments[i].released));
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, of_any_release, -1);
    return state_path("overrides", name);
}

char *saved_dump(const Recipe *recipe, const Overrides *overrides, GError **error)
{
    g_autoptr(Recipe) saved = recipe_copy(recipe);
    g_autoptr(GString) withheld = g_string_new(NULL);
    FACTORS_EACH (factor)
        if (factor->keeping != KEEP_NOTHING)
            add_words(recipe, factor, overrides, &saved->overrides, withheld);
    /* The key keeps apart two recipes that differ only in what they withhold. */
    if (withheld->len)
        text_take(&saved->overrides_key, text_digest(withheld->str));
    g_autofree char *text = recipe_dump(saved);

    g_autofree char *empty = schema_dump_json(&overrides_schema, &(Overrides){0});
    g_autofree char *json = schema_dump_json(&overrides_schema, overrides);
    g_autofree char *path = path_for(text);
    if (!text_equal(json, empty) && !file_write(path, json, error))
        return NULL;
    return g_steal_pointer(&text);
}

bool saved_write(const Recipe *recipe, const Overrides *overrides, const char *path, GError **error)
{
    g_autofree char *text = saved_dump(recipe, overrides, error);
    return text && file_write(path, text, error);
}

Recipe *saved_fold(const Recipe *recipe, const Overrides *overrides, const Profile *profile)
{
    g_autoptr(Overrides) portable = overrides_new();
    FACTORS_EACH (factor) {
        g_auto(GStrv) values = option_spec_texts(&factor->option, overrides);
        g_auto(GStrv) unknown = NULL;
        STRV_EACH (value, values)
            if (is_portable(recipe, factor, *value, &unknown))
                option_spec_read(&factor->option, *value, portable, NULL);
    }
    Recipe *folded = recipe_copy(recipe);
    factors_apply(portable, profile, folded);
    return folded;
}

/* What a recipe kept is gathered in `kept`, and then merged with what was typed. */
typedef struct {
    Recipe *recipe;
    const Overrides *typed;
    unsigned taken;
    Overrides *kept;
} Restoration;

static bool is_rival(const Factor *factor, const Factor *other)
{
    g_auto(GStrv) rivals = g_strsplit(text_or(factor->rivals, ""), " ", -1);
    return other == factor || strv_has(rivals, other->option.name);
}

static void report_loss(const Restoration *restoration, const Factor *factor)
{
    if (factor->keeping == KEEP_IF_HERE || !(restoration->taken & factor->option.set))
        return;
    FACTORS_EACH (other)
        if (is_rival(factor, other) && option_spec_is_set(&other->option, restoration->typed))
            return;
    const char *name = factor->option.name;
    ui_note("the recipe was saved with a --%s that only its author's machine has; give it again, "
            "or remove it from `overrides`",
            name);
    strv_addf(&restoration->recipe->doubts, "the recipe's --%s is not replayed", name);
}

static bool read_word(const Restoration *restoration, const char *word, GError **error)
{
    g_autofree char *option = entry_name(word);
    const Factor *factor = factor_of_option(text_after(option, "--"));
    if (!factor || factor->keeping == KEEP_NOTHING)
        return fail(error, ERROR_INPUT, "a recipe's `overrides` cannot hold %s", option);

    const char *value = entry_value(word);
    bool has_value = strchr(word, '=') || factor->option.field.type == FIELD_BOOL;
    if (has_value &&
        is_portable(restoration->recipe, factor, value, &restoration->kept->mode.unverified))
        return option_spec_read(&factor->option, value, restoration->kept, error);
    report_loss(restoration, factor);
    return true;
}

static bool has_item_named(char *const *items, const char *item)
{
    g_autofree char *wanted = option_name(item);
    STRV_EACH (other, items) {
        g_autofree char *name = option_name(*other);
        if (text_equal(name, wanted))
            return true;
    }
    return false;
}

/* Whether something that was typed takes the place of a factor's value that was kept. */
static bool is_displaced(const Factor *factor, const Overrides *typed, const char *value)
{
    FACTORS_EACH (other) {
        if (!is_rival(factor, other))
            continue;
        g_auto(GStrv) values = option_spec_texts(&other->option, typed);
        if (is_list(other) ? has_item_named(values, value) : strv_count(values) > 0)
            return true;
    }
    return false;
}

static void merge_factor(const Restoration *restoration, const Factor *factor, Overrides *merged)
{
    g_auto(GStrv) values = option_spec_texts(&factor->option, restoration->kept);
    STRV_EACH (value, values) {
        if (is_displaced(factor, restoration->typed, *value))
            continue;
        /* A file or directory may be gone since. */
        if (!option_spec_read(&factor->option, *value, merged, NULL)) {
            option_spec_clear(&factor->option, merged);
            report_loss(restoration, factor);
        }
    }
}

static bool read_words(const Restoration *restoration, char *const *words, GError **error)
{
    STRV_EACH (word, words)
        if (!read_word(restoration, *word, error))
            return false;
    return !restoration->kept->device || selector_check(restoration->kept->device, error);
}

bool saved_restore(Recipe *recipe, unsigned taken, Overrides *overrides, GError **error)
{
    if (!recipe->overrides)
        return true;
    g_autofree char *text = recipe_dump(recipe);
    g_autofree char *path = path_for(text);
    g_autoptr(Overrides) kept = schema_load_json(&overrides_schema, path, NULL);
    g_auto(GStrv) words = g_steal_pointer(&recipe->overrides);
    text_set(&recipe->overrides_key, NULL);
    g_autoptr(Overrides) typed = overrides_copy(overrides);
    bool recalled = kept != NULL;
    if (!recalled)
        kept = overrides_new();
    Restoration restoration = {recipe, typed, taken, kept};
    if (!recalled && !read_words(&restoration, words, error))
        return false;

    /* The working tree came with --build, and goes with it. */
    if (kept->build && typed->patch)
        kept->working_tree = false;
    FACTORS_EACH (factor)
        if (factor->keeping != KEEP_NOTHING && (taken & factor->option.set))
            merge_factor(&restoration, factor, overrides);
    strv_extend(&overrides->mode.unverified, kept->mode.unverified);
    return true;
}
