/* Commands that change what is built or tested in a way that a replay does not repeat. Each leaves
 * a doubt, so that a pass here is not taken for a fix. */
#include "log/script.h"

#define MOST_DOUBTS 16
#define MOST_PATHS 64
#define SOURCE_FILE "(?:\\.(?:c|cc|cpp|cxx|cl|h|hpp|inc|def|td|cmake|in|py)|/CMakeLists\\.txt)$"

/* These scripts make a Python environment or a vendor's SDK available. They describe CI's machine,
 * for which this one stands in. */
#define MACHINE_SETUP "(?:^|/)(?:activate|\\w*vars\\.sh)$"
#define MACHINE_SCRIPT "(?i)/[^/]*(?:install|dep(?:endencie)?s|info)[^/]*$"

/* No test reads these. */
#define RECORD_FILE "(?i)^/dev/|[/._-](?:logs?|out(?:put)?|reports?|results?|coverage)(?:\\.\\w+)?$"

static void add_doubt(GStrv *doubts, const char *what)
{
    g_autofree char *doubt = g_strconcat(what, ", which is not replayed", NULL);
    if (strv_count(*doubts) < MOST_DOUBTS)
        strv_add_once(doubts, doubt);
}

static void add_path(GStrv *paths, const char *word, const char *directory)
{
    g_autofree char *path = g_canonicalize_filename(word, directory);
    if (*word && strv_count(*paths) < MOST_PATHS && !pattern_match(RECORD_FILE, path, NULL))
        strv_add_once(paths, path);
}

static void note_write(const ScriptContext *context, const char *word)
{
    Log *log = context->scanner->log;
    g_autofree char *file = script_path_in_checkout(context, word);
    if (!pattern_match(SOURCE_FILE, file, NULL)) {
        add_path(&log->prepared.written, word, context->directory);
        return;
    }
    g_autofree char *what = g_strconcat("CI changed ", file + 1, " after the checkout", NULL);
    add_doubt(&log->doubts, what);
}

/* Returns the value of the last of these options, or else the fallback. */
static const char *value_of(char *const *words, char *const *options, const char *fallback)
{
    STRV_EACH (word, words) {
        g_autofree char *name = entry_name(*word);
        if (strv_has(options, name))
            fallback = strchr(*word, '=') ? entry_value(*word) : text_or(word[1], fallback);
    }
    return fallback;
}

/* A path that climbs out of the workspace shows that the step has a `working-directory`, which the
 * log hides. */
static bool has_hidden_directory(const ScriptContext *context, char *const *words)
{
    return text_equal(context->directory, script_workspace(context->scanner)) &&
           pattern_match_any("^\\.\\./", words);
}

static void read_copy(const ScriptContext *context, char *const *words)
{
    const char *destination =
        value_of(words, WORDS("-t", "--target-directory"), words[strv_count(words) - 1]);
    if (*destination == '/' || !has_hidden_directory(context, words)) {
        note_write(context, destination);
        return;
    }
    g_autofree char *what = g_strconcat("CI copied files to ", destination, NULL);
    add_doubt(&context->scanner->log->doubts, what);
}

static void read_writes(const ScriptContext *context, char *const *words)
{
    const char *program = text_basename(*words);
    if (pattern_match("^(?:cp|mv|ln|install|rsync|copy\\w*|rename|create_symlink)$", program, NULL))
        read_copy(context, words);

    bool in_place = strv_has(WORDS("sed", "perl"), program) &&
                    pattern_match_any("^(?:-[a-zE]*i|--in-place)", words);
    if (in_place)
        note_write(context, words[strv_count(words) - 1]);

    /* Before there is a build tree, these only make room for it. */
    bool arranges = pattern_match("^(?:rm|remove\\w*|mkdir|make_directory)$", program, NULL);
    bool is_configured = context->scanner->log->configure.tool != TOOL_UNKNOWN;
    bool writes_all = strv_has(WORDS("tee", "touch", "truncate"), program);
    STRV_EACH (word, words + 1) {
        if (**word == '-')
            continue;
        if (writes_all || ((arranges || in_place) && pattern_match(SOURCE_FILE, *word, NULL)))
            note_write(context, *word);
        else if (arranges && is_configured)
            add_path(&context->scanner->log->prepared.fetched, *word, context->directory);
    }
}

static void read_fetches(const ScriptContext *context, char *const *words)
{
    const char *program = text_basename(*words);
    const char *destination = NULL;
    if (text_equal(program, "tar") &&
        pattern_match_any("^(?:-?[a-zA-Z]*x[a-zA-Z]*|--extract)$", words))
        destination = value_of(words, WORDS("-C", "--directory"), ".");
    else if (text_equal(program, "unzip"))
        destination = value_of(words, WORDS("-d"), ".");
    else if (text_equal(program, "wget"))
        destination = value_of(words, WORDS("-O", "-qO", "-P", "--output-document"), ".");
    else if (text_equal(program, "curl"))
        destination = value_of(words, WORDS("-o", "-Lo", "--output"), NULL);
    if (destination)
        add_path(&context->scanner->log->prepared.fetched, destination, context->directory);
}

static void read_start(const ScriptContext *context, char *const *words)
{
    bool is_a_file = pattern_match("/|\\.(?:sh|py|cmake)$", *words, NULL);
    g_autofree char *path = g_canonicalize_filename(*words, context->directory);
    if (!is_a_file || !text_after(path, script_workspace(context->scanner)))
        return;
    if (pattern_match_any("^--(?:version|help|gtest_list_tests|list-tests)$", words) ||
        pattern_match(MACHINE_SCRIPT, path, NULL) || intel_llvm_script_is_harmless(path))
        return;
    add_path(&context->scanner->log->prepared.started, path, "/");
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

/* A dependency that CI clones is moved between commits too, so only the checkout's own top counts.
 */
static bool moves_the_checkout(const ScriptContext *context, char *const *words)
{
    if (!text_equal(*words, "git") || strv_has(words, "--no-commit") ||
        !pattern_match_any("^(?:checkout|restore|switch|reset|merge|pull|rebase)$", words))
        return false;
    g_autofree char *inside = script_path_in_checkout(context, value_of(words, WORDS("-C"), "."));
    return text_equal(inside, "");
}

/* A log hides a step's `working-directory`, so a script that stays where it began may be in the
 * checkout. */
static bool may_be_in_checkout(const ScriptContext *context)
{
    g_autofree char *inside = script_path_in_checkout(context, ".");
    return inside || text_equal(context->directory, script_workspace(context->scanner));
}

/* `cmake -E` has commands of its own for files, and `cmake -P` runs a script. */
static char *const *past_cmake(char *const *words)
{
    if (!text_equal(text_basename(*words), "cmake"))
        return words;
    STRV_EACH (word, words)
        if (strv_has(WORDS("-E", "-P"), *word) && word[1])
            return word + 1;
    return words;
}

void unreplayed_read_changes(const ScriptContext *context, const ShellCommand *command,
                             char *const *words)
{
    Log *log = context->scanner->log;
    if (log->failures->len)
        return;
    words = past_cmake(words);
    STRV_EACH (file, command->outputs)
        if (!g_ascii_isdigit(**file)) /* the 1 of "2>&1" */
            note_write(context, *file);
    read_writes(context, words);
    read_fetches(context, words);
    read_start(context, words);
    if (applies_a_patch(words) && may_be_in_checkout(context))
        add_doubt(&log->doubts, "CI applied a patch after the checkout");
    if (moves_the_checkout(context, words))
        add_doubt(&log->doubts, "CI took files from another commit after the checkout");
}

void unreplayed_read_inner_script(const ScriptContext *context, const char *program)
{
    g_autofree char *what = g_strconcat("CI gave a script to ", program, NULL);
    if (!context->scanner->log->failures->len)
        add_doubt(&context->scanner->log->doubts, what);
}

void unreplayed_read_build(const ScriptContext *context, const BuildCommand *build)
{
    /* When make runs tests, its variables are replayed as their environment. */
    Log *log = context->scanner->log;
    if (log->failures->len || build->test_target)
        return;
    if (build->own_makefile) {
        g_autofree char *makefile = g_build_filename(build->directory, "Makefile", NULL);
        add_path(&log->prepared.started, makefile, "/");
    }
    STRV_EACH (entry, build->variables) {
        if (pattern_match("^(?:V|VERBOSE|DESTDIR|ARGS|CTEST_\\w+)=", *entry, NULL))
            continue;
        g_autofree char *name = entry_name(*entry);
        g_autofree char *what = g_strconcat("CI gave make the variable ", name, NULL);
        add_doubt(&log->doubts, what);
    }
}

void unreplayed_read_action(Scanner *scanner)
{
    const char *path = map_get(scanner->step.with, "path");
    if (path && !scanner->log->failures->len &&
        pattern_match("^actions/(?:download-artifact|cache(?:/restore)?)@", scanner->step.title,
                      NULL))
        add_path(&scanner->log->prepared.fetched, path, script_workspace(scanner));
}

/* A limit that is lifted, or one on core files, makes no test fail. */
static bool lowers_a_limit(char *const *words)
{
    if (text_equal(*words, "umask"))
        return words[1] != NULL;
    return text_equal(*words, "ulimit") && !strv_has(words, "-c") &&
           pattern_match_any("^\\d", words);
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
    if (lowers_a_limit(words)) {
        g_autofree char *typed = strv_join(" ", words);
        g_autofree char *what = g_strdup_printf("CI set `%.60s`", typed);
        add_doubt(doubts, what);
    }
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
