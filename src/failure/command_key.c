#include "failure/command_key.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "device/selector.h"

static const char compiler_name[] =
    "^(?:clang|dpclang|clang\\+\\+|dpclang\\+\\+|clang-cl|icp?x|icx-cl|dpcpp|g?cc|[cg]\\+\\+|cl)(?:-\\d+)?$";
static const char device_variable[] =
    "^(?:ONEAPI_DEVICE_SELECTOR|SYCL_DEVICE_FILTER|SYCL_DEVICE_TYPE|SYCL_BE|UR_LOADER_USE_LEVEL_ZERO_V2|"
    "\\w+_ENABLE_IMAGE_SUPPORT|SYCL_ENABLE_DEFAULT_CONTEXTS)=";

/* A compiler's flags follow the device, so only what it reads and writes is kept. */
static void add_compile_key(GStrv *key, char *const *arguments)
{
    strv_add(key, "compile");
    STRV_EACH (argument, arguments)
        if (**argument != '-' && pattern_match("\\.(?:c|cc|cpp|cl|ll|tmp.*)$", *argument, NULL))
            strv_add(key, *argument);
}

static char *key_of(const ShellCommand *command)
{
    g_auto(GStrv) words = NULL;
    strv_extend(&words, command->assignments);
    strv_extend(&words, command->words);
    for (char **word = words; *word; word++) {
        text_take(word, pattern_replace("(?:^-[IL])?[^=,]*/|\\.exe$", *word, ""));
        if (text_equal(*word, "filecheck"))
            text_set(word, "FileCheck");
        else if (pattern_match("^python[\\d.]*$", *word, NULL))
            text_set(word, "python");
    }

    g_auto(GStrv) key = NULL;
    bool launcher_options = false;
    STRV_EACH (word, words) {
        if (pattern_match(compiler_name, *word, NULL)) {
            add_compile_key(&key, word + 1);
            break;
        }
        launcher_options =
            text_equal(*word, "valgrind") ||
            (launcher_options && text_has(*word, "-") && (**word == '-' || text_has(*word, "=")));
        if (!launcher_options && **word && !text_equal(*word, "env") &&
            !pattern_match(device_variable, *word, NULL))
            strv_add(&key, *word);
    }
    return strv_join(" ", key);
}

char *command_key(const char *line)
{
    g_autofree char *unix_line = g_strdup(line);
    if (pattern_match("\\b[A-Za-z]:\\\\", line, NULL))
        g_strdelimit(unix_line, "\\", '/');
    g_autoptr(GPtrArray) commands = shell_parse(unix_line);
    g_auto(GStrv) keys = NULL;
    ARRAY_EACH (ShellCommand, command, commands)
        strv_take(&keys, key_of(command));
    g_autofree char *key = strv_join(" | ", keys);
    return *key ? text_printable(key) : NULL;
}

bool command_key_within(const char *key, const char *ran)
{
    g_autofree char *part = g_strconcat("| ", key, " |", NULL);
    g_autofree char *whole = g_strconcat("| ", ran, " |", NULL);
    return strstr(whole, part);
}

gint64 command_key_count(const char *key, char *const *ran)
{
    gint64 count = 0;
    STRV_EACH (command, ran)
        count += key && command_key_within(key, *command);
    return count;
}

bool command_key_compiles(const char *key)
{
    return pattern_match("(?:^| )compile(?: |$)", key, NULL);
}

void command_read_device(const char *line, Device *device)
{
    /* With nested `env`, the last one wins. */
    g_autofree char *selector =
        pattern_capture(".*\\b(?:ONEAPI_DEVICE_SELECTOR|SYCL_DEVICE_FILTER)=(\\S+)", line);
    g_autofree char *adapter = pattern_capture(".*\\bUR_LOADER_USE_LEVEL_ZERO_V2=([01])", line);
    if (selector)
        selector_read(selector, device, NULL);
    if (adapter && device->backend == BACKEND_LEVEL_ZERO)
        device->adapter = adapter_chosen_by(adapter);
}

void command_read_lit_params(char *const *words, GStrv *params)
{
    STRV_EACH (word, words) {
        const char *param = text_or(text_after(*word, "--param="), text_after(*word, "-D"));
        if ((text_equal(*word, "--param") || text_equal(*word, "-D")) && word[1])
            param = word[1];
        if (param && *param && *param != '=')
            map_merge(params, WORDS(param));
    }
}
