/* The configure command: CI's options, as this commit and this machine can take them. */
#include "base/limits.h"
#include "recipe/policy.h"
#include "run/step.h"

static bool concerns_failure(const Run *run, const char *backend)
{
    ARRAY_EACH (Batch, batch, run->batches)
        if (batch->suite->devices != DEVICES_NONE && text_equal(batch->wanted->backend, backend) &&
            !run->overrides->device)
            return true;
    g_autofree char *folder = g_strconcat("/", backend, "/", NULL);
    ARRAY_EACH (TestResult, test, run->build_failures)
        if (text_has(test->test, folder))
            return true;
    return false;
}

static bool fails_on_warning(const Run *run)
{
    ARRAY_EACH (TestResult, test, run->build_failures)
        if (pattern_match("-Werror|\\[-W|treated as (?:an )?error", test->expected.message, NULL) ||
            text_has(test->expected.signature, "-W"))
            return true;
    return false;
}

static bool script_knows(const char *script, const char *name)
{
    g_autofree char *double_quoted = g_strconcat("\"", name, "\"", NULL);
    g_autofree char *single_quoted = g_strconcat("'", name, "'", NULL);
    return !script || strstr(script, double_quoted) || strstr(script, single_quoted);
}

/* script is the text of configure.py, or NULL when it need not or cannot be read. */
static bool adapt(Run *run, const char *word, const char *script, GStrv *kept, GError **error)
{
    g_autofree char *name = option_name(word);
    const Option *option =
        run->profile->configure_script ? profile_option(run->profile, name) : NULL;
    if (text_has(word, TOOLCHAIN_PLACEHOLDER) && !run->toolchain)
        return fail(error, ERROR_UNANSWERED,
                    "CI's %s points into a DPC++ toolchain; give one with --toolchain%s", name,
                    run->profile->nightly_asset ? ", or use --from nightly" : "");
    if (option && option->sdk && !step_has_sdk(run, option->sdk)) {
        if (concerns_failure(run, option->sdk))
            return fail(error, ERROR_UNANSWERED,
                        "the failure is on %s, and the SDK that %s needs is not installed%s",
                        option->sdk, name,
                        run->batches->len ? "; --device tries another backend" : "");
        run_note(run,
                 "%s is dropped: its SDK is not installed, and the failure is not on that backend",
                 name);
    } else if (text_equal(name, "-G") || text_equal(name, "--cmake-gen")) {
        if (g_str_has_suffix(word, "Ninja"))
            strv_add(kept, word); /* we always use it */
    } else if (!text_after(name, "--") || script_knows(script, name)) {
        strv_add(kept, word);
    } else if (option && option->renamed && script_knows(script, option->renamed)) {
        strv_addf(kept, "%s%s", option->renamed, word + strlen(name));
    } else {
        run_note(run, "%s is dropped: this commit's %s does not have it", name,
                 run->profile->configure_script);
    }
    return true;
}

/* The words of one list that the other lacks. */
static char *words_only_in(char *const *list, char *const *other)
{
    g_auto(GStrv) only = NULL;
    STRV_EACH (word, list)
        if (!strv_has(other, *word))
            strv_add(&only, *word);
    return only ? strv_join(" ", only) : NULL;
}

static void compare_options(Run *run, char *const *options)
{
    char *const *ci = run->ci->configure.args;
    g_autofree char *removed = words_only_in(ci, options);
    g_autofree char *added = words_only_in(options, ci);
    g_autofree char *all = options ? strv_join(" ", options) : g_strdup("the defaults");
    g_autofree char *local = g_strconcat(removed ? "left out" : "", removed && added ? "; " : "",
                                         added ? "added " : NULL, added, NULL);
    if (run->ci->configure.tool == TOOL_UNKNOWN && !ci)
        result_compare(run->result, "options", NULL, all, true);
    else if (removed || added)
        result_compare(run->result, "options", text_or(removed, "none of these"), local, true);
    else
        result_compare(run->result, "options", all, all, false);
}

GStrv configure_command(Run *run, GError **error)
{
    const Profile *profile = run->profile;
    bool by_script = profile->configure_script && run->recipe->configure.tool != TOOL_CMAKE;
    g_autofree char *script_path =
        by_script ? path_join(run->source_directory, profile->configure_script) : NULL;
    g_autofree char *script =
        by_script && !run->plan ? file_read(script_path, MIB, NULL, NULL) : NULL;
    if (by_script && run->plan)
        plan_comment(run, "OPEN: options that this commit's %s lacks are dropped",
                     profile->configure_script);
    if (by_script && !run->plan && !script) {
        fail(error, ERROR_UNANSWERED, "this commit has no %s", profile->configure_script);
        return NULL;
    }

    g_auto(GStrv) options = NULL;
    STRV_EACH (word, run->recipe->configure.args)
        if (!adapt(run, *word, script, &options, error))
            return NULL;
    compare_options(run, options);
    if (run->other_compiler && !fails_on_warning(run)) {
        bool was_on = strv_has(options, "--ci-defaults") || strv_has(options, "--werror") ||
                      strv_has(options, "-DUR_DEVELOPER_MODE=ON");
        strv_extend(&options, profile->werror_off);
        if (was_on && profile->werror_off)
            result_compare(run->result, "-Werror", "on", "off", true);
    }
    g_autofree char *ccache = step_find_program(run, "ccache");
    if (ccache)
        strv_extend(&options, WORDS("-DCMAKE_C_COMPILER_LAUNCHER=ccache",
                                    "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"));

    g_autofree char *project = path_join(run->source_directory, run->recipe->configure.directory);
    GStrv argv =
        g_strdupv(by_script ? WORDS("python3", script_path, "-s", run->source_directory, "-o",
                                    run->build_directory)
                            : WORDS("cmake", "-GNinja", "-S", project, "-B", run->build_directory));
    /* Only recent configure.py passes on what it does not know; --cmake-opt has always worked. */
    STRV_EACH (word, options) {
        g_autofree char *placed = run_fill_placeholders(run, *word);
        if (!text_after(*word, "-G"))
            strv_addf(&argv, "%s%s", by_script && !text_after(*word, "--") ? "--cmake-opt=" : "",
                      placed);
    }
    return argv;
}
