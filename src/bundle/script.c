#include "bundle/script.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "device/simulation.h"
#include "failure/command_key.h"

#define DEFAULT_SECONDS 600
#define SELECTOR_SETTING "ONEAPI_DEVICE_SELECTOR="

static const unsigned char fixed_part[] = {
#include "bundle/run.sh.inc"
    0};

static const char preamble[] =
    "#!/bin/bash\n"
    "# Usage: run.sh TOOLCHAIN\n"
    "#\n"
    "# Builds and runs the test in src with the DPC++ in that directory. It exits with 1 if the\n"
    "# failure shows, 0 if the test passes, 3 if it fails in another way, and 4 if it cannot tell.\n"
    "# DEVICE=BACKEND:TYPE takes another, real device. RUNS=N tries N times. WORK=DIR names a new\n"
    "# directory to work in, and keeps it.\n";

/* Some text of this machine that becomes a variable of the script. */
typedef struct {
    const char *text;
    const char *prefix; /* It stays, in front of the variable. */
    const char *variable;
} Relocation;

static const Relocation *relocation_at(const char *text, const Relocation *relocations)
{
    for (const Relocation *relocation = relocations; relocation->variable; relocation++) {
        if (!relocation->text)
            continue;
        const char *rest = text_after(text, relocation->text);
        if (rest && !pattern_match("^[\\w.+,-]", rest, NULL))
            return relocation;
    }
    return NULL;
}

static void add_variable(GString *out, const Relocation *relocation, char quote)
{
    g_string_append(out, relocation->prefix);
    if (quote == '"')
        g_string_append_printf(out, "${%s}", relocation->variable);
    else if (quote == '\'')
        g_string_append_printf(out, "'\"$%s\"'", relocation->variable);
    else
        g_string_append_printf(out, "\"$%s\"", relocation->variable);
}

/* lit's shell expands no `$` and no backquote, so bash must not either. */
static char *relocate(const char *line, const Relocation *relocations)
{
    GString *out = g_string_new(NULL);
    char quote = 0;
    for (const char *at = line; *at;) {
        const Relocation *relocation = relocation_at(at, relocations);
        if (relocation) {
            add_variable(out, relocation, quote);
            at += strlen(relocation->text);
            continue;
        }
        if (quote != '\'' && *at == '\\' && at[1])
            g_string_append_c(out, *at++);
        else if (quote != '\'' && (*at == '$' || *at == '`'))
            g_string_append_c(out, '\\');
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        g_string_append_c(out, *at++);
    }
    return g_string_free(out, FALSE);
}

#define TEST_TOOL "(FileCheck|not|count|split-file|ocloc)"

/* Upstream's lit gives the test tools by their whole paths. The script searches for them. */
static char *with_bare_tools(const char *line)
{
    return pattern_replace("(?<![^\\s|;&])/[^\\s'\"]*/bin/" TEST_TOOL "(?!\\S)", line, "$1");
}

static GStrv tools_of(char *const *commands)
{
    GStrv tools = NULL;
    Match match;
    STRV_EACH (command, commands) {
        g_autofree char *line = with_bare_tools(*command);
        if (pattern_match("-fsycl-targets=\\S*(?:spir64_gen|intel_gpu_)", line, NULL))
            strv_add_once(&tools, "ocloc");
        for (const char *rest = line; pattern_match("(?:^|[\\s|;&])" TEST_TOOL "\\s", rest, &match);
             rest = match_rest(&match)) {
            g_autofree char *tool = match_group(&match, 1);
            strv_add_once(&tools, tool);
        }
    }
    return tools;
}

/* Returns the selector that the commands give, or else the device's own; "" if they use none. */
static char *selector_of(const FailedTest *failed)
{
    STRV_EACH (command, failed->commands) {
        char *selector = pattern_capture(SELECTOR_SETTING "(\\w+:\\w+)\\s", *command);
        if (selector)
            return selector;
    }
    const Device *device = &failed->result->device;
    if (!device->backend || command_key_compiles(failed->test->observed.fault.command))
        return g_strdup("");
    return device_kind(device);
}

static void add_list(GString *out, const char *name, char *const *items)
{
    g_autofree char *joined = shell_join(items);
    g_string_append_printf(out, "%s=(%s)\n", name, joined);
}

static void add_value(GString *out, const char *name, const char *value)
{
    g_autofree char *quoted = shell_quote(value);
    g_string_append_printf(out, "%s=%s\n", name, quoted);
}

static void add_steps(GString *out, const FailedTest *failed, const Relocation *relocations)
{
    g_string_append(out, "\n# These are the test's commands, up to the one that fails.\n");
    g_auto(GStrv) compile_steps = NULL;
    guint number = 0;
    STRV_EACH (command, failed->commands) {
        g_autofree char *bare = with_bare_tools(*command);
        g_autofree char *line = relocate(bare, relocations);
        g_string_append_printf(out, "step_%u() {\n    %s\n}\n", ++number, line);
        g_autofree char *key = command_key(*command);
        if (command_key_compiles(key))
            strv_addf(&compile_steps, "%u", number);
    }
    g_string_append_printf(out, "last_step=%u\n", number);
    add_list(out, "compile_steps", compile_steps);
    g_auto(GStrv) tools = tools_of(failed->commands);
    add_list(out, "tools", tools);
}

bool script_leaves_to_machine(const char *variable)
{
    return pattern_match(
        "^(?:ZE_AFFINITY_MASK|ZE_ENABLE_ALT_DRIVERS|OCL_ICD_\\w+|\\w+_VISIBLE_DEVICES|"
        "(?:LD_LIBRARY_)?PATH)=",
        variable, NULL);
}

static bool is_portable(const FailedTest *failed, const char *entry)
{
    g_autofree char *scrubbed = scrubber_text(failed->scrubber, entry);
    if (script_leaves_to_machine(entry) || scrubber_is_secret(entry) ||
        !text_equal(scrubbed, entry))
        return false;
    const char *value = entry_value(entry);
    return text_equal(value, "/dev/null") || !pattern_match("(?:^|[:;,= ])/", value, NULL);
}

GStrv script_variables(const FailedTest *failed)
{
    GStrv portable = NULL;
    STRV_EACH (entry, failed->variables)
        if (is_portable(failed, *entry))
            strv_add(&portable, *entry);
    return portable;
}

static void add_environment(GString *out, const FailedTest *failed, const char *selector)
{
    g_auto(GStrv) variables = script_variables(failed);
    g_auto(GStrv) simulation = NULL;
    if (failed->result->device.simulated)
        simulation = simulation_settings(variables);

    g_string_append(out, "\nset_variables() {\n");
    if (strv_count(variables) == strv_count(simulation))
        g_string_append(out, "    : the test has none\n");
    STRV_EACH (entry, variables) {
        if (strv_has(simulation, *entry))
            continue;
        g_autofree char *quoted = shell_quote(*entry);
        g_string_append_printf(out, "    export %s\n", quoted);
    }
    g_string_append(out, "}\n");
    add_value(out, "device", selector);
    if (simulation)
        g_string_append(out, "# With these, Intel's driver simulates the GPU, and needs none.\n");
    add_list(out, "simulation", simulation);
}

/* A signature leaves out the quotes and brackets around what it keeps. */
static char *without_punctuation(const char *word)
{
    return pattern_replace("^[`'\"(<]+(?=.*\\w)|(?<=[\\w\\]])[`'\"()>,:;.]+$", word, "");
}

static GStrv words_of(const char *text)
{
    GStrv words = g_strsplit_set(text, " \t", -1);
    strv_remove(words, "");
    return words;
}

/* A leak's signature names types, and its message names the functions that free them. */
static bool is_telling(const char *word, const Fault *fault, char *const *signature)
{
    if (fault->kind == KIND_LEAK)
        return pattern_match("^[A-Za-z_]+$", word, NULL);
    g_autofree char *bare = without_punctuation(word);
    return strv_has(signature, bare);
}

/* Anything may stand where words were left out. */
static char *mark_line(const char *line, const Fault *fault, char *const *signature)
{
    g_auto(GStrv) words = words_of(line);
    GString *mark = g_string_new(NULL);
    const char *gap = "";
    STRV_EACH (word, words) {
        if (!is_telling(*word, fault, signature)) {
            if (mark->len)
                gap = ".*";
            continue;
        }
        g_autofree char *literal = g_regex_escape_string(*word, -1);
        g_string_append_printf(mark, "%s%s", gap, literal);
        gap = "\\s+";
    }
    return g_string_free(mark, FALSE);
}

/* The script cannot compute a signature. It looks for marks instead: a pattern for `grep -E` from
 * each telling line of the message, with those of its words that the signature keeps. */
static GStrv marks_of(const Fault *fault)
{
    if (!fault->signature || !fault->message)
        return NULL;
    g_auto(GStrv) words = words_of(fault->signature);
    g_auto(GStrv) signature = NULL;
    STRV_EACH (word, words)
        strv_take(&signature, without_punctuation(*word));

    g_auto(GStrv) lines = g_strsplit(fault->message, "\n", -1);
    GStrv marks = NULL;
    STRV_EACH (line, lines) {
        /* Another machine may lack the symbols for a stack trace. */
        if (pattern_match("^\\s*#\\d+ ", *line, NULL))
            continue;
        g_autofree char *mark = mark_line(*line, fault, signature);
        /* A line may share a small word with the signature by chance. */
        if (!pattern_match("^[a-z]{0,3}$", mark, NULL))
            strv_add_once(&marks, mark);
    }
    return marks;
}

static void add_expectation(GString *out, const FailedTest *failed)
{
    const Failure *failure = &failed->test->observed;
    g_auto(GStrv) marks = marks_of(&failure->fault);
    /* bash gives the status of a pipeline's last failure, where lit gave that of the program. */
    const char *ending = text_or(failure->fault.status, "");
    if (marks && text_has(failure->fault.command, " | "))
        ending = "";
    g_string_append(
        out, "\n# The failure is this ending of the last step, with each mark in its output.\n");
    add_value(out, "expected_ending", ending);
    add_list(out, "marks", marks);

    gint64 seconds = DEFAULT_SECONDS;
    if (failure->what.timeout)
        seconds = failure->what.timeout;
    gint64 runs = 1;
    if (failed->test->reproductions < failed->test->runs)
        runs = MAX(failed->result->runs_to_trust_fix, failed->test->runs);
    g_string_append_printf(
        out, "seconds=%" G_GINT64_FORMAT "\nruns=${RUNS:-%" G_GINT64_FORMAT "}\n\n", seconds, runs);
}

char *script_write(const FailedTest *failed, const Inputs *inputs)
{
    g_autofree char *selector = selector_of(failed);
    g_autofree char *selection = NULL;
    if (*selector)
        selection = g_strconcat(SELECTOR_SETTING, selector, NULL);
    /* Where one path starts with another, the longer comes first. */
    const Relocation relocations[] = {
        {failed->compiler, "", "compiler"},
        {failed->directory, "", "work"},
        {inputs->root, "", "src"},
        {failed->toolchain, "", "toolchain"},
        {selection, SELECTOR_SETTING, "device"},
        {0},
    };

    GString *out = g_string_new(preamble);
    add_steps(out, failed, relocations);
    add_environment(out, failed, selector);
    add_expectation(out, failed);
    g_string_append(out, (const char *)fixed_part);
    return g_string_free(out, FALSE);
}
