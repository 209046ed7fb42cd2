/* What the tests run against: the user's toolchain, CI's artifact, a nightly, or a source build. */
#include "fetch/prebuilt.h"
#include "recipe/policy.h"
#include "run/doctor.h"
#include "run/step.h"
#include "run/workspace.h"

#include <glib/gstdio.h>
#include <utime.h>

#define NIGHTLY_REACH_DAYS 7

/* Upstream's tests take the root to be two levels above the compiler. */
static bool adopt(Run *run, const char *directory)
{
    STRV_EACH (name, WORDS("bin/clang++", "bin/dpclang++", "bin/icpx")) {
        if (!file_exists_in(directory, *name) && !(run->plan && !file_exists(directory)))
            continue;
        text_set(&run->toolchain, directory);
        text_take(&run->toolchain_compiler, path_join(directory, *name));
        return true;
    }
    return false;
}

static bool use_prebuilt(Run *run, const char *directory, GError **error)
{
    g_auto(GStrv) inside = directory_glob(directory, "*");
    if (!adopt(run, directory) && !(strv_count(inside) == 1 && adopt(run, inside[0])))
        return fail(error, ERROR_UNANSWERED, "%s has no bin/clang++, bin/dpclang++ or bin/icpx",
                    directory);
    if (run->plan)
        return true;
    strv_addf(&run->mounts, "ro=%s", directory);
    g_autofree char *libraries = path_join(run->toolchain, "lib");
    g_auto(GStrv) variables = g_strdupv(run->environment);
    environment_prepend(&variables, "LD_LIBRARY_PATH", libraries);
    g_autoptr(StepOutput) banner =
        step_run(run,
                 &(Step){.label = "toolchain",
                         .argv = WORDS(run->toolchain_compiler, "--version"),
                         .variables = variables,
                         .quiet = true},
                 error);
    if (banner)
        text_set(&run->toolchain_banner, banner->text);
    if (!banner || !banner->status)
        return banner;
    g_autofree char *complaint = text_first_line(banner->text);
    text_set(&run->toolchain, NULL);
    return fail(error, ERROR_UNANSWERED,
                "the toolchain cannot start here (--container may help): %s", complaint);
}

/* prebuilt is NULL when the directory is already there. */
static bool use_download(Run *run, const Prebuilt *prebuilt, const char *directory, GError **error)
{
    Lock *in_use = lock_take(directory, LOCK_SHARED, error);
    if (!in_use)
        return false;
    g_ptr_array_add(run->locks, in_use);
    if (prebuilt && !prebuilt_install(prebuilt, directory, error))
        return false;
    g_utime(directory, NULL);
    return use_prebuilt(run, directory, error);
}

static bool plan_download(Run *run, const char *what, GError **error)
{
    g_autofree char *directory = path_join(run->directory, "toolchain");
    plan_comment(run, "OPEN: %s, unpacked into %s", what, directory);
    return use_prebuilt(run, directory, error);
}

static bool use_artifact(Run *run, GError **error)
{
    const Artifact *artifact = &run->recipe->artifact;
    g_autofree char *digest = recipe_build_digest(run->ci);
    if (!artifact->name || !run->source.name)
        return fail(error, ERROR_UNANSWERED, "no artifact of CI's is known");
    if (artifact->built_from && !text_equal(artifact->built_from, digest))
        return fail(
            error, ERROR_UNANSWERED,
            "CI's artifact is not built from the commit, options and compiler that the recipe now has");
    g_autofree char *label = g_strconcat("artifact ", artifact->name, NULL);
    g_autofree char *directory =
        prebuilt_artifact_directory(run->source.name, artifact->run, artifact->name);
    if (run->plan)
        return file_exists(directory) ? use_prebuilt(run, directory, error)
                                      : plan_download(run, label, error);

    g_autoptr(Prebuilt) found = NULL;
    if (!file_exists(directory) &&
        !(found = prebuilt_find_artifact(run->source.name, artifact->run, artifact->name, error)))
        return false;
    if (!use_download(run, found, directory, error))
        return false;
    g_autofree char *compiler = compiler_describe(&run->ci->compiler);
    if (compiler)
        result_compare(run->result, "compiler", compiler, compiler, false);
    result_compare(run->result, "toolchain", label, label, false);
    return true;
}

static gint64 day_number(const char *date)
{
    g_autofree char *noon = g_strconcat(date, "T12:00:00Z", NULL);
    g_autoptr(GDateTime) time = date ? g_date_time_new_from_iso8601(noon, NULL) : NULL;
    return (time ? g_date_time_to_unix(time) : g_get_real_time() / G_USEC_PER_SEC) /
           (G_TIME_SPAN_DAY / G_USEC_PER_SEC);
}

/* A nightly is built in the early hours, so the next day's is the first to hold a day's commits. */
static Prebuilt *nearest_nightly(const Run *run, GError **error)
{
    const char *tag = text_or(run->overrides->nightly, run->recipe->nightly);
    g_autofree char *tag_date = pattern_capture("(\\d{4}-\\d\\d-\\d\\d)", tag);
    gint64 ideal = tag ? day_number(tag_date) : day_number(run->recipe->date) + 1;
    g_autoptr(GDateTime) earliest = g_date_time_new_from_unix_utc(
        (ideal - NIGHTLY_REACH_DAYS) * (G_TIME_SPAN_DAY / G_USEC_PER_SEC));
    g_autofree char *since = g_date_time_format(earliest, "%F");
    g_autoptr(GPtrArray) nightlies =
        prebuilt_list_nightlies(run->source.name, run->profile->nightly_asset, since, error);
    if (!nightlies)
        return NULL;
    const Prebuilt *best = NULL;
    ARRAY_EACH (Prebuilt, nightly, nightlies) {
        if (tag ? text_equal(nightly->name, tag) : text_equal(nightly->commit, run->result->commit))
            return prebuilt_copy(nightly);
        if (!tag && (!best ||
                     ABS(day_number(nightly->date) - ideal) <= ABS(day_number(best->date) - ideal)))
            best = nightly;
    }
    if (!best)
        fail(error, ERROR_UNANSWERED, "%s has published no nightly since %s", run->source.name,
             since);
    return best ? prebuilt_copy(best) : NULL;
}

static bool use_nightly(Run *run, const Prebuilt *nightly, GError **error)
{
    g_autofree char *directory = prebuilt_nightly_directory(nightly);
    g_autofree char *label = g_strdup_printf("%s (commit %.12s, assertions on)", nightly->name,
                                             text_or(nightly->commit, "unknown"));
    bool as_in_ci = text_equal(nightly->name, run->ci->nightly);
    if (as_in_ci)
        result_compare(run->result, "toolchain", nightly->name, nightly->name, false);
    return (as_in_ci || run_substitute(run, "toolchain", text_or(run->ci->nightly, "its own build"),
                                       label, error)) &&
           use_download(run, nightly, directory, error);
}

bool toolchain_is_the_product(const Run *run)
{
    return run->profile->toolchain_targets && run->recipe->configure.tool != TOOL_CMAKE;
}

static bool only_needs_toolchain(const Run *run)
{
    ARRAY_EACH (Batch, batch, run->batches)
        if (!batch->suite->standalone)
            return false;
    return !run->build_failures->len;
}

/* One prebuilt toolchain run twice is no experiment. */
bool toolchain_may_be_prebuilt(const Run *run)
{
    g_autofree char *ci = recipe_build_digest(run->ci);
    g_autofree char *ours = recipe_build_digest(run->recipe);
    bool options_changed = !text_equal(ci, ours) &&
                           (run->ci->configure.tool != TOOL_UNKNOWN || !run->overrides->toolchain);
    return only_needs_toolchain(run) && !run->overrides->compiler && !options_changed &&
           (!run->changed_non_test || run->overrides->nightly);
}

/* Leaves run->toolchain NULL when a source build is the way. */
static bool try_published(Run *run, GError **error)
{
    const Overrides *overrides = run->overrides;
    bool has_nightlies = run->profile->nightly_asset && run->source.name;
    if (overrides->from == FROM_NIGHTLY || !toolchain_is_the_product(run)) {
        if (!has_nightlies)
            return fail(error, ERROR_USAGE, "the %s profile knows no nightlies",
                        run->profile->name);
        if (run->plan)
            return plan_download(run, text_or(run->recipe->nightly, "the nearest nightly"), error);
        g_autoptr(Prebuilt) nightly = nearest_nightly(run, error);
        return nightly && use_nightly(run, nightly, error);
    }

    g_autoptr(GError) trouble = NULL;
    if (use_artifact(run, &trouble))
        return true;
    /* Hours of building are no answer to a cut connection or a full disk. */
    if (error_exit_status(trouble) >= 5)
        return fail_with(error, &trouble);
    if (overrides->from == FROM_ARTIFACT)
        return fail(error, ERROR_UNANSWERED, "%s; try --from nightly or --from source",
                    trouble->message);
    if (run->recipe->artifact.name)
        run_note(run, "%s; building from source%s", trouble->message,
                 has_nightlies ? " (--from nightly is quicker, but a substitute)" : "");
    if (run->plan || overrides->yes || overrides->exact || !has_nightlies || !ui_can_ask())
        return true;

    g_autoptr(Prebuilt) nightly = nearest_nightly(run, NULL);
    g_autofree char *question =
        nightly ? g_strdup_printf(
                      "Use %s instead of a source build? It is another commit, with assertions on.",
                      nightly->name)
                : NULL;
    return !nightly || !ui_confirm(question) || use_nightly(run, nightly, error);
}

static bool choose_prebuilt(Run *run, GError **error)
{
    const Overrides *overrides = run->overrides;
    /* Where the project is not itself a toolchain, one given is only what it is built with. */
    bool is_the_product = toolchain_is_the_product(run);
    if (is_the_product && overrides->own_build)
        return true;
    if (!is_the_product || toolchain_may_be_prebuilt(run)) {
        if (overrides->toolchain) {
            result_compare(run->result, "toolchain", text_or(run->ci->nightly, "its own build"),
                           overrides->toolchain, true);
            return use_prebuilt(run, overrides->toolchain, error);
        }
        return (!is_the_product && overrides->from != FROM_NIGHTLY && !run->recipe->nightly) ||
               overrides->from == FROM_SOURCE || try_published(run, error);
    }
    const char *why = only_needs_toolchain(run)
                          ? "it would not hold the change of source, options or compiler"
                          : "this failure needs a build tree";
    if (overrides->from == FROM_ARTIFACT || overrides->from == FROM_NIGHTLY)
        return fail(error, ERROR_USAGE, "--from %s cannot serve: %s", origin_names[overrides->from],
                    why);
    if (overrides->toolchain)
        run_note(run, "building from source, not using --toolchain: %s", why);
    return true;
}

static bool check_out_tests(Run *run, GError **error)
{
    g_auto(GStrv) directories = NULL;
    ARRAY_EACH (Batch, batch, run->batches)
        if (batch->suite->standalone)
            strv_add_once(&directories, batch->suite->standalone);
    if (!directories || (run->source_directory && text_equal(run->tests.id, run->source.id))) {
        run->tests_directory = g_strdup(run->source_directory);
        return true;
    }
    if (run->profile->lit)
        strv_take(&directories, g_path_get_dirname(run->profile->lit));
    g_autofree char *identity = strv_join("\n", directories);
    g_autoptr(Workspace) workspace = workspace_open(run, "tests", &run->tests, identity, "", error);
    if (!workspace)
        return false;
    run->tests_directory = g_strdup(workspace->sources);
    return workspace->shared ||
           (workspace_check_out(run, workspace, &run->tests, directories, error) &&
            workspace_publish(run, workspace, error));
}

static void put_on_path(Run *run, const char *root)
{
    g_autofree char *programs = path_join(root, "bin");
    g_autofree char *libraries = path_join(root, "lib");
    environment_prepend(&run->environment, "PATH", programs);
    environment_prepend(&run->environment, "LD_LIBRARY_PATH", libraries);
}

/* When no option points into the toolchain, CI compiled the project with it. */
static void compile_with_toolchain(Run *run)
{
    g_autofree char *options = strv_join(" ", run->recipe->configure.args);
    if (text_has(options, TOOLCHAIN_PLACEHOLDER) || run->overrides->compiler)
        return;
    run->cxx = g_strdup(run->toolchain_compiler);
    run->cc = pattern_replace("\\+\\+$|(?<=ic)p(?=x$)", run->cxx, "");
}

bool toolchain_provide(Run *run, GError **error)
{
    if (!choose_prebuilt(run, error))
        return false;
    bool is_the_product = toolchain_is_the_product(run);
    run->result->prebuilt = run->toolchain && is_the_product;
    if (run->toolchain && !is_the_product)
        compile_with_toolchain(run);
    if (!run->result->prebuilt) {
        if (!build_from_source(run, error))
            return false;
        if (run->broken)
            return true;
        if (is_the_product)
            result_compare(run->result, "toolchain", "its own build", "built from source", false);
        if (is_the_product && !adopt(run, run->build_directory) && only_needs_toolchain(run))
            return fail(error, ERROR_UNANSWERED, "the build made no bin/clang++");
    }
    /* One that only compiled kernels has libraries that would shadow the project's own. */
    if (run->toolchain && (is_the_product || text_equal(run->cxx, run->toolchain_compiler)))
        put_on_path(run, run->toolchain);
    return check_out_tests(run, error);
}
