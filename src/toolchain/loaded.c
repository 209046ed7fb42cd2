#include "toolchain/loaded.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#include <stdlib.h>

#define RECORD_NAME "process"

GStrv loaded_variables(const char *directory)
{
    GStrv variables = NULL;
    strv_add(&variables, LOADED_SWITCH "=files");
    strv_addf(&variables, LOADED_DESTINATION "=%s/" RECORD_NAME, directory);
    return variables;
}

void loaded_free(Loaded *loaded)
{
    g_strfreev(loaded->rebuilt);
    g_free(loaded->stand_in);
    g_free(loaded);
}

char *library_unversioned_name(const char *path)
{
    return pattern_capture("([^/]+\\.so)(?:\\.[\\d.-]+)?$", path);
}

static bool is_inside(const char *path, const char *directory)
{
    g_autofree char *real_path = realpath(path, NULL);
    g_autofree char *real_directory = realpath(directory, NULL);
    return path_is_within(text_or(real_path, path), text_or(real_directory, directory));
}

/* A program that was found on PATH is recorded by its bare name. */
static bool is_toolchain_program(const char *program, const char *toolchain)
{
    if (strchr(program, '/'))
        return is_inside(program, toolchain);
    g_autofree char *programs = path_join(toolchain, "bin");
    return file_exists_in(programs, program);
}

static void note_library(Loaded *loaded, const char *path, const char *toolchain,
                         char *const *names)
{
    g_autofree char *name = library_unversioned_name(path);
    if (!name || !strv_has(names, name))
        return;
    loaded->traced = true;
    if (is_inside(path, toolchain))
        strv_add_once(&loaded->rebuilt, name);
    else
        text_set_if_unknown(&loaded->stand_in, path);
}

/* One process may run several programs in turn, as env does. The last is the one that counts. */
static char *last_program(const char *record)
{
    char *program = NULL;
    Match match;
    for (const char *at = record; pattern_match("\\tinitialize program: (.+)", at, &match);
         at = match_rest(&match))
        text_take(&program, match_group(&match, 1));
    return program;
}

static void read_record(Loaded *loaded, const char *record, const char *toolchain,
                        char *const *names)
{
    g_autofree char *program = last_program(record);
    if (program && is_toolchain_program(program, toolchain)) {
        loaded->traced = true;
        return;
    }
    Match match;
    for (const char *at = record; pattern_match("\\tcalling init: (.+)", at, &match);
         at = match_rest(&match)) {
        g_autofree char *path = match_group(&match, 1);
        note_library(loaded, path, toolchain, names);
    }
}

Loaded *loaded_read(const char *directory, const char *toolchain, char *const *libraries)
{
    Loaded *loaded = g_new0(Loaded, 1);
    g_auto(GStrv) paths = directory_find(directory, RECORD_NAME ".*");
    STRV_EACH (path, paths) {
        g_autofree char *record = file_read(*path, LIMIT_CAPTURE_BYTES, NULL, NULL);
        if (record)
            read_record(loaded, record, toolchain, libraries);
    }
    return loaded;
}
