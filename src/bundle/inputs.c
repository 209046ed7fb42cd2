#include "bundle/inputs.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#include <stdlib.h>

/* A link in a checkout must not carry a file of the user's into a bundle. */
static bool belongs_to_checkout(const Inputs *inputs, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return real && path_is_within(real, inputs->checkout) && path_is_within(path, inputs->checkout);
}

static bool add_file(Inputs *inputs, const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    if (!g_file_test(plain, G_FILE_TEST_IS_REGULAR) || !belongs_to_checkout(inputs, plain))
        return false;
    strv_add_once(&inputs->files, plain);
    return true;
}

static void add_whole_directory(Inputs *inputs, const char *directory)
{
    g_autoptr(GPtrArray) entries = tree_list(directory);
    /* One file past the limit is enough to have the test refused. */
    ARRAY_EACH (TreeEntry, entry, entries)
        if (strv_count(inputs->files) <= LIMIT_BUNDLE_FILES)
            add_file(inputs, entry->path);
}

/* Of a directory that is searched for headers, only those that are included are needed. */
static void add_argument(Inputs *inputs, const char *previous, const char *word)
{
    const char *named = strstr(word, inputs->checkout);
    if (!named || add_file(inputs, named))
        return;
    /* A path may be part of a macro's value, or of a list. */
    size_t length = strlen(inputs->checkout);
    length += strcspn(named + length, "\"',:;");
    add_argument(inputs, "", named + length);
    g_autofree char *path = g_strndup(named, length);
    if (add_file(inputs, path))
        return;
    g_autofree char *directory = g_canonicalize_filename(path, NULL);
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR) || !belongs_to_checkout(inputs, directory))
        return;
    strv_add_once(&inputs->directories, directory);

    g_autofree char *option = g_strndup(word, (gsize)(named - word));
    if (!*option)
        text_set(&option, previous);
    if (strv_has(WORDS("-I", "-isystem", "-iquote", "-idirafter"), option))
        strv_add_once(&inputs->include_directories, directory);
    else
        add_whole_directory(inputs, directory);
}

static void add_command_line(Inputs *inputs, const char *line)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return;
    const char *previous = "";
    STRV_EACH (word, words) {
        add_argument(inputs, previous, *word);
        previous = *word;
    }
}

static void add_header(Inputs *inputs, const char *includer, const char *name, bool quoted)
{
    g_auto(GStrv) places = NULL;
    if (quoted)
        strv_take(&places, g_path_get_dirname(includer));
    strv_extend(&places, inputs->include_directories);
    STRV_EACH (place, places) {
        g_autofree char *path = path_join(*place, name);
        if (add_file(inputs, path))
            return;
    }
}

/* The text is read, and the compiler is not asked, because another toolchain or the device's pass
 * may take another branch of an #if. */
static void add_included_headers(Inputs *inputs, const char *includer)
{
    static const char directive[] =
        "(?m)^(?:\\xEF\\xBB\\xBF)?[ \\t]*#[ \\t]*include[ \\t]*(?:\"([^\"\\n]+)\"|<([^>\\n]+)>)";
    g_autofree char *text = file_read(includer, LIMIT_BUNDLE_BYTES, NULL, NULL);
    Match match;
    for (const char *rest = text; pattern_match(directive, rest, &match);
         rest = match_rest(&match)) {
        g_autofree char *quoted = match_group(&match, 1);
        g_autofree char *bracketed = match_group(&match, 2);
        add_header(inputs, includer, text_or(quoted, bracketed), quoted != NULL);
    }
}

static char *common_directory(const Inputs *inputs)
{
    char *root = g_path_get_dirname(inputs->files[0]);
    g_auto(GStrv) paths = g_strdupv(inputs->files);
    strv_extend(&paths, inputs->directories);
    STRV_EACH (path, paths)
        while (!path_is_within(*path, root))
            text_take(&root, g_path_get_dirname(root));
    return root;
}

static bool check_size(const Inputs *inputs, GError **error)
{
    gint64 bytes = 0;
    STRV_EACH (file, inputs->files)
        bytes += tree_size(*file);
    if (strv_count(inputs->files) <= LIMIT_BUNDLE_FILES && bytes <= LIMIT_BUNDLE_BYTES)
        return true;
    return fail(
        error, ERROR_UNANSWERED,
        "the test cannot stand alone: it needs more than %d files or %lld MiB of its checkout",
        LIMIT_BUNDLE_FILES, LIMIT_BUNDLE_BYTES / MIB);
}

Inputs *inputs_find(const FailedTest *failed, GError **error)
{
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    inputs->checkout = failed->checkout;
    if (!add_file(inputs, failed->test_file)) {
        fail(error, ERROR_UNANSWERED, "the test cannot stand alone: it is no file of its checkout");
        return NULL;
    }
    STRV_EACH (command, failed->commands)
        add_command_line(inputs, *command);
    /* The list grows as it is read. */
    for (guint i = 0; inputs->files[i] && i <= LIMIT_BUNDLE_FILES; i++)
        add_included_headers(inputs, inputs->files[i]);
    if (!check_size(inputs, error))
        return NULL;

    inputs->root = common_directory(inputs);
    return g_steal_pointer(&inputs);
}

const char *inputs_relative(const Inputs *inputs, const char *path)
{
    const char *rest = path + strlen(inputs->root);
    return rest + strspn(rest, "/");
}

bool inputs_copy(const Inputs *inputs, const char *destination, GError **error)
{
    STRV_EACH (directory, inputs->directories) {
        g_autofree char *path = path_join(destination, inputs_relative(inputs, *directory));
        if (!directory_make(path, error))
            return false;
    }
    STRV_EACH (file, inputs->files) {
        g_autofree char *to = path_join(destination, inputs_relative(inputs, *file));
        if (!file_copy(*file, to, error))
            return false;
    }
    return true;
}

void inputs_free(Inputs *inputs)
{
    g_free(inputs->root);
    g_strfreev(inputs->files);
    g_strfreev(inputs->directories);
    g_strfreev(inputs->include_directories);
    g_free(inputs);
}
