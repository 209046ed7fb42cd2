/* The rule for every file that the user names as an output. It never replaces an input, another
 * output, a read-only file, or one of our files of another kind. */
#include "base/limits.h"
#include "base/pattern.h"
#include "base/ui.h"
#include "cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40

/* A file is of the first kind that fits it. */
static const struct {
    const char *noun;
    const char *key;     /* a top-level key that only this kind of JSON has */
    const char *pattern; /* what shows that a text other than JSON is of this kind */
} kinds[FILE_KIND_COUNT] = {
    [FILE_RESULT] = {"a result", .key = "recipe_id"},
    [FILE_MATRIX] = {"a matrix", .key = "cells"},
    [FILE_TRIAGE] = {"a triage", .key = "of_change"},
    [FILE_BISECTION] = {"a bisection", .key = "first_bad"},
    [FILE_JOB] = {"a job's facts", .key = "groups"},
    [FILE_HTML] = {"a web page", .pattern = "^<!DOCTYPE html>"},
    [FILE_JUNIT] = {"a JUnit report", .pattern = "^<\\?xml [^>]*>\\s*<testsuites"},
    [FILE_PATCH] = {"a patch",
                    .pattern = "^(?:diff --git |From [0-9a-f]{40} |--- .*\\n\\+\\+\\+ )"},
    [FILE_ISSUE] = {"a bug report", .pattern = "(?m)^### To reproduce\\r?$"},
    [FILE_COMMENT] = {"a comment", .pattern = "^\\| status \\||\\n<details><summary>recipe\\.yaml"},
    [FILE_RECIPE] = {"a recipe", "failures", "(?m)^failures:"},
    [FILE_OTHER] = {"another of cirepro's files", "version", "(?m)^version: \\d"},
};

static FileKind kind_of_file(const char *path)
{
    g_autofree char *saved = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    if (!saved)
        return FILE_NONE;
    const char *text = text_or(text_after(saved, "\xEF\xBB\xBF"), saved);
    g_autoptr(json_t) json = json_loads(text, JSON_ALLOW_NUL, NULL);
    for (FileKind kind = 0; kind < FILE_KIND_COUNT; kind++) {
        if (json && kinds[kind].key && json_object_get(json, kinds[kind].key))
            return kind;
        if (!json && kinds[kind].pattern && pattern_match(kinds[kind].pattern, text, NULL))
            return kind;
    }
    return FILE_NONE;
}

/* Returns where a path leads, with every link followed, even if nothing is there yet. */
static char *resolve(const char *path, int links_left)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    g_autofree char *parent = g_path_get_dirname(path);
    if (text_equal(parent, path))
        return g_strdup(path);
    g_autofree char *directory = resolve(parent, links_left);
    g_autofree char *target = g_file_read_link(path, NULL);
    if (target && links_left) {
        text_take(&target, g_canonicalize_filename(target, directory));
        return resolve(target, links_left - 1);
    }
    g_autofree char *name = g_path_get_basename(path);
    return g_canonicalize_filename(name, directory);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static GStrv inputs_of(const CliCommand *command, const Options *options)
{
    GStrv inputs = g_strdupv(options->arguments);
    strv_extend(&inputs, WORDS(options->build_log));
    if (options->overrides.working_tree)
        strv_extend(&inputs, WORDS(options->overrides.source));
    SPECS_EACH (spec)
        if (option_applies(spec, command) && spec->form == FORM_FILE)
            strv_extend(&inputs, WORDS(G_STRUCT_MEMBER(char *, options, spec->field.offset)));
    if (strv_has(inputs, "-"))
        strv_add(&inputs, "/dev/stdin");
    return inputs;
}

/* A file is replaced by rename, so its directory must be writable too. */
static bool check_directory(const char *path, const char *real_path, FileKind kind, GError **error)
{
    g_autofree char *directory = g_strdup(real_path);
    if (kind != FILE_DIRECTORY)
        text_take(&directory, g_path_get_dirname(real_path));
    while (!file_exists(directory))
        text_take(&directory, g_path_get_dirname(directory));
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_SYSTEM, "cannot write '%s': '%s' is not a directory", path,
                    directory);
    if (access(directory, W_OK | X_OK) != 0)
        return fail_errno(error, "cannot write '%s'", path);
    return true;
}

/* People edit recipes, and nothing shows whether this one has been. */
static bool keep_copy(const char *path, GError **error)
{
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, error);
    if (!text)
        return false;
    g_autofree char *digest = text_digest(text);
    g_autofree char *name = g_strconcat(digest, "-recipe.yaml", NULL);
    g_autofree char *copy = state_path("edits", name);
    ui_note("a copy of the recipe that is in %s now is kept as %s", path, copy);
    return file_write(copy, text, error);
}

static bool is_below_any(const char *path, char *const *directories)
{
    g_autofree char *real = realpath(path, NULL);
    STRV_EACH (directory, directories) {
        g_autofree char *top = realpath(*directory, NULL);
        if (real && top && path_is_within(real, top))
            return true;
    }
    return false;
}

static bool check_replacement(const char *path, const struct stat *status, FileKind kind,
                              char *const *inputs, GError **error)
{
    STRV_EACH (input, inputs)
        if (is_same_file(path, *input))
            return fail(error, ERROR_USAGE, "'%s' is the input; write to another file", path);
    if (is_same_file(path, "/dev/stderr"))
        return fail(error, ERROR_USAGE, "'%s' takes standard error; write to another file", path);
    /* access() lets root write anything. */
    if (!(status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0)
        return fail(error, ERROR_USAGE, "'%s' is read-only; write to another file", path);
    FileKind held = kind_of_file(path);
    if (held != FILE_NONE && held != kind)
        return fail(error, ERROR_USAGE,
                    "'%s' holds %s, which %s would replace; write to another file, or remove it",
                    path, kinds[held].noun, kinds[kind].noun);
    if (held == FILE_NONE && status->st_size && is_below_any(path, inputs))
        return fail(error, ERROR_USAGE,
                    "'%s' is a file of the tree under test; write to another file", path);
    return held != FILE_RECIPE || keep_copy(path, error);
}

/* `taken` holds the real paths of the outputs so far, and gains this one's. */
static bool check_destination(const char *path, FileKind kind, char *const *inputs, GStrv *taken,
                              GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool is_directory = exists && S_ISDIR(status.st_mode);
    if (kind == FILE_DIRECTORY && exists && !is_directory)
        return fail(error, ERROR_USAGE, "'%s' is not a directory", path);
    if (kind != FILE_DIRECTORY && (is_directory || g_str_has_suffix(path, "/")))
        return fail(error, ERROR_USAGE, "'%s' is a directory; name a file to write", path);
    /* A device or a pipe holds nothing that could be lost. */
    if (exists && !is_directory && !S_ISREG(status.st_mode))
        return true;
    if (exists && !is_directory && !check_replacement(path, &status, kind, inputs, error))
        return false;

    g_autofree char *real_path = resolve(path, MOST_LINKS);
    STRV_EACH (other, *taken)
        if (path_is_within(real_path, *other) ||
            (kind != FILE_DIRECTORY && path_is_within(*other, real_path)))
            return fail(error, ERROR_USAGE, "two outputs go to '%s'; give each its own file", path);
    if (kind != FILE_DIRECTORY)
        strv_add(taken, real_path);
    return check_directory(path, real_path, kind, error);
}

bool destinations_check(const CliCommand *command, Options *options, GError **error)
{
    g_auto(GStrv) inputs = inputs_of(command, options);
    g_auto(GStrv) taken = NULL;
    SPECS_EACH (spec) {
        char **path = G_STRUCT_MEMBER_P(options, spec->field.offset);
        if (!spec->writes || !option_applies(spec, command) || !*path)
            continue;
        if (!**path)
            return fail(error, ERROR_USAGE, "--%s takes a path, not ''", spec->name);
        /* The shell leaves the tilde of --output=~/x as it is. */
        if (g_str_has_prefix(*path, "~/"))
            text_take(path, path_join(g_get_home_dir(), *path + 2));
        /* To replace that file would lose what `>>` meant to keep. */
        if (g_file_test(*path, G_FILE_TEST_IS_REGULAR) && is_same_file(*path, "/dev/stdout"))
            text_set(path, "-");
        else if (strcmp(*path, "-") != 0 &&
                 !check_destination(*path, spec->writes, inputs, &taken, error))
            return false;
    }
    return true;
}
