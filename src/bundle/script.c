#include "bundle/script.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/ui.h"
#include "device/simulation.h"
#include "failure/command_key.h"

#define DEFAULT_SECONDS 600
#define SELECTOR_SETTING "ONEAPI_DEVICE_SELECTOR="

static const unsigned char fixed_part[] = {
#include "bundle/run.sh.inc"
    0};

static const unsigned char part_for_test[] = {
#include "bundle/prepare_test.sh.inc"
    0};

static const unsigned char part_for_pinned[] = {
#include "bundle/prepare_pinned.sh.inc"
    0};

static const char about_test[] =
    "# Builds and runs the test in src with the DPC++ in that directory.\n";

static const char about_pinned[] =
    "# Fetches the commit below into the current directory, builds it, and runs a googletest case.\n"
    "# REPOSITORY=URL fetches from another place or a clone, and CC and CXX name other compilers.\n"
    "# BUILD=DIR runs a build that you have, as it is, and SRC=DIR names its sources.\n";

static const char about_any[] =
    "#\n"
    "# It exits with 1 if the failure shows, 0 if the test passes, 3 if it fails in another way, and\n"
    "# 4 if it cannot tell. DEVICE=BACKEND:TYPE takes another, real device. RUNS=N tries N times.\n"
    "# WORK=DIR names a new directory to work in, and keeps it.\n";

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
    if (!device->backend || command_key_compiles(failed->failure->fault.command))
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
        if (number <= failed->building || command_key_compiles(key))
            strv_addf(&compile_steps, "%u", number);
    }
    g_string_append_printf(out, "last_step=%u\n", number);
    add_list(out, "compile_steps", compile_steps);
}

bool script_leaves_to_machine(const char *variable)
{
    return pattern_match(
        "^(?:ZE_AFFINITY_MASK|ZE_ENABLE_ALT_DRIVERS|OCL_ICD_\\w+|\\w+_VISIBLE_DEVICES|"
        "(?:LD_LIBRARY_)?PATH)=",
        variable, NULL);
}

/* A pinned build has the same trees in another place, so their paths are not this machine's. */
static char *without_trees(const FailedTest *failed, const char *text)
{
    char *rest = g_strdup(text);
    if (failed->pinned)
        STRV_EACH (tree,
                   WORDS(failed->pinned->tree->directory, failed->checkout, failed->toolchain))
            text_take(&rest, text_replace(rest, *tree, "tree"));
    return rest;
}

static bool is_private(const FailedTest *failed, const char *setting)
{
    g_autofree char *rest = without_trees(failed, setting);
    g_autofree char *scrubbed = scrubber_text(failed->scrubber, rest);
    return scrubber_is_secret(rest) || !text_equal(scrubbed, rest);
}

static bool is_portable(const FailedTest *failed, const char *setting)
{
    g_autofree char *rest = without_trees(failed, setting);
    return !is_private(failed, setting) && !pattern_match("[:;,= ]/(?!dev/null$)", rest, NULL);
}

GStrv script_variables(const FailedTest *failed)
{
    GStrv portable = NULL;
    STRV_EACH (entry, failed->variables)
        if (!script_leaves_to_machine(*entry) && is_portable(failed, *entry))
            strv_add(&portable, *entry);
    return portable;
}

GStrv script_search_paths(const FailedTest *failed)
{
    GStrv paths = NULL;
    STRV_EACH (entry, failed->environment) {
        g_autofree char *name = entry_name(*entry);
        if (!placeholders_make_search_path(name))
            continue;
        g_auto(GStrv) directories = g_strsplit(entry_value(*entry), ":", -1);
        g_auto(GStrv) own = NULL;
        STRV_EACH (directory, directories) {
            g_autofree char *rest = without_trees(failed, *directory);
            if (!text_equal(rest, *directory))
                strv_add(&own, *directory);
        }
        g_autofree char *list = strv_join(":", own);
        if (own)
            map_set(&paths, name, list);
    }
    return paths;
}

static char *spell(char *const *words, const Relocation *relocations)
{
    g_autofree char *line = shell_join(words);
    return relocate(line, relocations);
}

static void add_export(GString *out, const char *entry, const Relocation *relocations)
{
    g_autofree char *word = spell(WORDS(entry), relocations);
    g_string_append_printf(out, "    export %s\n", word);
}

static void add_search_paths(GString *out, const FailedTest *failed, const Relocation *relocations)
{
    g_auto(GStrv) paths = script_search_paths(failed);
    STRV_EACH (entry, paths) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *word = spell(WORDS(*entry), relocations);
        g_string_append_printf(out, "    export %s\"${%s:+:$%s}\"\n", word, name, name);
    }
}

/* What cirepro added for this machine's sake goes without a word. */
static GStrv for_any_machine(const FailedTest *failed, char *const *words, char *const *asked)
{
    GStrv kept = NULL;
    STRV_EACH (word, words) {
        if (!strv_has(asked, *word)) {
            if (is_portable(failed, *word) && !g_str_has_suffix(*word, "_LAUNCHER=ccache"))
                strv_add(&kept, *word);
        } else if (!is_private(failed, *word)) {
            strv_add(&kept, *word);
        } else {
            g_autofree char *name = pattern_capture("^(?:--cmake-opt=)?([^=]*)", *word);
            ui_note(
                "%s is left out of the bundle's build, since it holds a path or secret of yours",
                name);
        }
    }
    return kept;
}

static void add_compiler(GString *out, const FailedTest *failed, const char *variable,
                         const char *path, const Relocation *relocations)
{
    bool of_toolchain = failed->toolchain && path_is_within(path, failed->toolchain);
    g_autofree char *word = spell(WORDS(of_toolchain ? path : text_basename(path)), relocations);
    g_string_append_printf(out, "    export %s=${%s:-%s}\n", variable, variable, word);
}

static void add_pinned_build(GString *out, const FailedTest *failed, const Relocation *relocations)
{
    const PinnedBuild *pinned = failed->pinned;
    g_autofree char *url = shell_quote(pinned->url);
    g_string_append_printf(out, "\nrepository=${REPOSITORY:-%s}\n", url);
    add_value(out, "commit", pinned->commit);

    g_string_append(out, "configure_and_build() {\n");
    g_auto(GStrv) variables = for_any_machine(failed, pinned->variables, pinned->variables);
    STRV_EACH (entry, variables)
        add_export(out, *entry, relocations);
    add_compiler(out, failed, "CC", pinned->tree->compiler->cc, relocations);
    add_compiler(out, failed, "CXX", pinned->tree->compiler->cxx, relocations);
    g_auto(GStrv) words = for_any_machine(failed, pinned->configure, pinned->options);
    g_autofree char *configure = spell(words, relocations);
    g_autofree char *build = spell(pinned->build, relocations);
    g_string_append_printf(out, "    %s &&\n        %s\n}\n", configure, build);

    /* Bundles share a tree only if they would build the same one. */
    g_autofree char *identity = g_strconcat(out->str, pinned->patch, NULL);
    g_autofree char *digest = text_digest(identity);
    g_string_append_printf(out, "tree=build-%.8s\n", digest);
}

static void add_environment(GString *out, const FailedTest *failed, const char *selector,
                            const Relocation *relocations)
{
    g_auto(GStrv) variables = script_variables(failed);
    g_auto(GStrv) simulation = NULL;
    if (failed->result->device.simulated)
        simulation = simulation_settings(variables);

    g_string_append(out, "\nset_variables() {\n");
    if (strv_count(variables) == strv_count(simulation))
        g_string_append(out, "    : the test has none\n");
    STRV_EACH (entry, variables)
        if (!strv_has(simulation, *entry))
            add_export(out, *entry, relocations);
    add_search_paths(out, failed, relocations);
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

/* googletest exits with 0 when it runs no case, and with 1 when it finds no device. Returns a
 * pattern for each case's line with this tag, on any device. */
static GStrv marks_of_cases(const Failure *failure, const char *tag)
{
    g_auto(GStrv) cases = g_strdupv(failure->fault.cases);
    if (!cases && failure->what.test_case)
        strv_add(&cases, failure->what.test_case);
    GStrv marks = NULL;
    STRV_EACH (name, cases) {
        g_autofree char *filter = case_without_device(*name);
        g_autofree char *literal = g_regex_escape_string(filter, -1);
        g_autofree char *pattern = text_replace(literal, "\\*", "\\S*");
        g_autofree char *mark = g_strdup_printf("\\[ +%s +\\] %s( |$)", tag, pattern);
        strv_add_once(&marks, mark);
    }
    return marks;
}

static void add_case_marks(GString *out, const FailedTest *failed)
{
    g_auto(GStrv) started = marks_of_cases(failed->failure, "RUN");
    g_auto(GStrv) passed = marks_of_cases(failed->failure, "OK");
    g_string_append(out, "\n# With these marks the case has run, and has passed.\n");
    add_list(out, "start_marks", started);
    add_list(out, "pass_marks", passed ? passed : WORDS("\\[ +OK +\\] "));
}

static void add_expectation(GString *out, const FailedTest *failed)
{
    const Failure *failure = failed->failure;
    g_auto(GStrv) marks = marks_of(&failure->fault);
    /* bash gives the status of a pipeline's last failure, where lit gave that of the program. */
    const char *ending = text_or(failure->fault.status, "");
    if (marks && text_has(failure->fault.command, " | "))
        ending = "";
    /* ctest does not say with which code or signal a test ended. */
    TestEnding seen = fault_ending(&failure->fault);
    if (!seen.number && seen.type != ENDING_TIMEOUT)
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

static GString *start_script(const FailedTest *failed, const char *about)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "#!/bin/bash\n# Usage: run.sh%s\n#\n%s%s\ntoolchains=%d\n",
                           failed->toolchain ? " TOOLCHAIN" : "", about, about_any,
                           failed->toolchain != NULL);
    return out;
}

static char *end_script(GString *out, const FailedTest *failed, const unsigned char *preparation)
{
    add_expectation(out, failed);
    g_string_append(out, (const char *)preparation);
    g_string_append(out, (const char *)fixed_part);
    return g_string_free(out, FALSE);
}

char *script_of_test(const FailedTest *failed, const Inputs *inputs)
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

    GString *out = start_script(failed, about_test);
    add_steps(out, failed, relocations);
    g_auto(GStrv) tools = tools_of(failed->commands);
    add_list(out, "tools", tools);
    add_environment(out, failed, selector, &(Relocation){0});
    return end_script(out, failed, part_for_test);
}

char *script_of_pinned(const FailedTest *failed)
{
    const Relocation relocations[] = {
        {failed->pinned->tree->directory, "", "build"},
        {failed->checkout, "", "src"},
        {failed->compiler, "", "compiler"},
        {failed->toolchain, "", "toolchain"},
        {0},
    };
    GString *out = start_script(failed, about_pinned);
    add_pinned_build(out, failed, relocations);
    add_steps(out, failed, relocations);
    add_environment(out, failed, "", relocations);
    add_case_marks(out, failed);
    return end_script(out, failed, part_for_pinned);
}
