/* Commands that change what is built or tested in a way that a replay does not repeat. Each leaves
 * a doubt, so that a pass here is not taken for a fix. */
#include "log/script.h"

#define MOST_DOUBTS 16
#define SOURCE_FILE "(?:\\.(?:c|cc|cpp|cxx|cl|h|hpp|inc|def|td|cmake|in|py)|/CMakeLists\\.txt)$"

/* These scripts make a Python environment or a vendor's SDK available. They describe CI's machine,
 * for which this one stands in. */
#define MACHINE_SETUP "(?:^|/)(?:activate|\\w*vars\\.sh)$"

static void add_doubt(GStrv *doubts, const char *what)
{
    g_autofree char *doubt = g_strconcat(what, ", which is not replayed", NULL);
    if (strv_count(*doubts) < MOST_DOUBTS)
        strv_add_once(doubts, doubt);
}

static void note_edit(const ScriptContext *context, const char *word)
{
    g_autofree char *file = script_path_in_checkout(context, word);
    if (!pattern_match(SOURCE_FILE, file, NULL))
        return;
    g_autofree char *what = g_strconcat("CI changed ", file + 1, " after the checkout", NULL);
    add_doubt(&context->scanner->log->doubts, what);
}

static void read_edits(const ScriptContext *context, const ShellCommand *command)
{
    char *const *words = command->words;
    const char *program = text_basename(*words);
    STRV_EACH (file, command->outputs)
        note_edit(context, *file);
    if (strv_has(WORDS("cp", "mv", "ln"), program))
        note_edit(context, words[strv_count(words) - 1]);

    bool in_place = strv_has(WORDS("sed", "perl"), program) &&
                    pattern_match_any("^(?:-[a-zE]*i|--in-place)", words);
    if (in_place || strv_has(WORDS("rm", "tee"), program))
        STRV_EACH (word, words + 1)
            note_edit(context, *word);
}

static bool applies_a_patch(char *const *words)
{
    if (pattern_match_any("^--(?:check|dry-run|version|abort)$", words))
        return false;
    if (text_equal(text_basename(*words), "patch"))
        return true;
    return text_equal(*words, "git") &&
           pattern_match_any("^(?:apply|am|cherry-pick|revert)$", words);
}

/* A log hides a step's `working-directory`, so a script that stays where it began may be in the
 * checkout. */
static bool may_be_in_checkout(const ScriptContext *context)
{
    g_autofree char *inside = script_path_in_checkout(context, ".");
    return inside || text_equal(context->directory, script_workspace(context->scanner));
}

static void read_make_variables(Log *log, char *const *words)
{
    STRV_EACH (word, words + 1) {
        if (!pattern_match("^(?!(?:V|VERBOSE|DESTDIR|ARGS|CTEST_\\w+)=)\\w+=", *word, NULL))
            continue;
        g_autofree char *name = entry_name(*word);
        g_autofree char *what = g_strconcat("CI gave make the variable ", name, NULL);
        add_doubt(&log->doubts, what);
    }
}

void unreplayed_read_changes(const ScriptContext *context, const ShellCommand *command)
{
    Log *log = context->scanner->log;
    if (log->failures->len)
        return;
    read_edits(context, command);
    if (applies_a_patch(command->words) && may_be_in_checkout(context))
        add_doubt(&log->doubts, "CI applied a patch after the checkout");

    /* When make runs tests, its variables are replayed as their environment. */
    if (pattern_match(MAKE_TOOL, text_basename(*command->words), NULL) &&
        !pattern_match_any("^(?:test|check(?:-[\\w-]+)?)$", command->words))
        read_make_variables(log, command->words);
}

static bool is_settings_file(const ScriptContext *context, const char *word)
{
    if (!word || pattern_match(MACHINE_SETUP, word, NULL))
        return false;
    g_autofree char *path = g_canonicalize_filename(word, context->directory);
    return text_after(path, script_workspace(context->scanner)) != NULL;
}

void unreplayed_read_settings(const ScriptContext *context, const ShellCommand *command,
                              GStrv *doubts)
{
    char *const *words = command->words;
    g_auto(GStrv) origins = g_strdupv(command->unknown_settings);
    if (strv_has(WORDS(".", "source"), *words) && is_settings_file(context, words[1]))
        strv_add(&origins, text_basename(words[1]));
    if (text_equal(*words, "eval"))
        strv_extend(&origins, command->unresolved);
    STRV_EACH (origin, origins) {
        g_autofree char *what = g_strconcat("CI took variables from ", *origin, NULL);
        add_doubt(doubts, what);
    }
}
