/* From how CI configured its build to how another machine should. */
#include "base/pattern.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "recipe/distil.h"
#include "recipe/policy.h"

/* The toolchain's directory on CI's machine, when some option names its compiler. */
static char *toolchain_root(char *const *options)
{
    STRV_EACH (word, options) {
        g_auto(CmakeOption) option = cmake_option_parse(*word);
        char *root = pattern_capture("^((?!/usr/bin/).+)/bin/+(?:clang\\+\\+|dpclang\\+\\+|icpx)$",
                                     option.value);
        if (root)
            return root;
    }
    return NULL;
}

/* cirepro chooses the compiler and its cache itself, and installs nothing. */
static bool is_set_by_cirepro(const char *word)
{
    g_auto(CmakeOption) option = cmake_option_parse(word);
    if (pattern_match("^CMAKE_(?:C|CXX)_COMPILER_LAUNCHER$", option.name, NULL))
        return g_str_has_suffix(option.value, "ccache");
    return pattern_match("^(?:CMAKE_(?:C|CXX)_COMPILER|CMAKE_INSTALL_PREFIX|LLVM_CCACHE_\\w+)$",
                         option.name, NULL);
}

/* Where CI built in its sources, what an option names is a source: nothing is built yet. */
static CiTrees trees_at_configure(const Log *log)
{
    CiTrees trees = log_trees(log);
    if (text_equal(trees.source, trees.build))
        trees.build = NULL;
    return trees;
}

static char *place_option(const Log *log, const char *toolchain, const char *option)
{
    const char *in_toolchain = toolchain ? text_after(entry_value(option), toolchain) : NULL;
    if (!in_toolchain)
        return ci_trees_place(trees_at_configure(log), option);
    g_autofree char *name = option_name(option);
    return g_strconcat(name, "=" TOOLCHAIN_PLACEHOLDER, in_toolchain, NULL);
}

static void distil_options(Configure *configure, const Log *log, const Profile *profile)
{
    g_auto(GStrv) options = policy_spell_options(profile, log->configure.tool, log->configure.args);
    g_autofree char *toolchain = NULL;
    if (log->configure.tool == TOOL_CMAKE)
        toolchain = toolchain_root(options);
    STRV_EACH (option, options)
        if (!is_set_by_cirepro(*option))
            strv_take(&configure->args, place_option(log, toolchain, *option));
}

/* CMake may read any variable. The policy later drops, and so doubts, what it cannot allow. A name
 * in lower case is the script's own. */
static void distil_variables(Configure *configure, const Log *log)
{
    STRV_EACH (entry, log->configure.environment) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *placed = ci_trees_place(trees_at_configure(log), *entry);
        if (!pattern_match("^[A-Z]\\w*$", name, NULL) || policy_is_bookkeeping(name) ||
            cmake_options_value(configure->args, name))
            continue;
        if (!policy_refuses_variable(placed) || policy_loss_could_matter(name))
            strv_add(&configure->environment, placed);
    }
}

void distil_configure(Recipe *recipe, const Job *job, const Profile *profile)
{
    const Log *log = job_configure_log(job);
    Configure *configure = &recipe->configure;
    configure->tool = log->configure.tool;
    if (pattern_match(SAFE_NAME, log->configure.directory, NULL))
        configure->directory = g_strdup(log->configure.directory);
    distil_options(configure, log, profile);
    distil_variables(configure, log);

    schema_assign(&compiler_schema, &recipe->compiler, &job->compiler);
    if (job->compiler.cc)
        text_set(&recipe->compiler.cc, text_basename(job->compiler.cc));
    if (job->compiler.cxx)
        text_set(&recipe->compiler.cxx, text_basename(job->compiler.cxx));
}
