#include "recipe/policy.h"

#include "base/pattern.h"
#include "base/text.h"

/* CMake and compiler settings that choose a program, a script or where to download from. */
static const char program_definition[] =
    "(?i)LAUNCHER|CCACHE|TOOLCHAIN_FILE|_COMPILER(?:_ARG1)?$|^CMAKE_(?:PROJECT_.*INCLUDE.*|USER_MAKE_RULES.*|AR|RANLIB|NM|STRIP|OBJCOPY|LINKER|"
    "\\w+_(?:COMPILE_OBJECT|LINK_EXECUTABLE|CREATE_\\w+|ARCHIVE_\\w+|CLANG_TIDY|CPPCHECK|CPPLINT|INCLUDE_WHAT_YOU_USE|EMULATOR|AR|RANLIB))$|"
    "^FETCHCONTENT|^RULE_LAUNCH|(?:PROGRAM|EXECUTABLE|COMMAND|SCRIPT|TABLEGEN|_EXE|_LIT|LIT_ARGS|LIT_FLAGS|_REPO|_REPOSITORY|_URL|_TAG|_PATH|_DIR|_PREFIX|"
    "EXTRA_ENVIRONMENT)$";
static const char program_flag[] =
    "(?:^|[\\s,;=])(?:@|-B|-wrapper|--?specs|-f(?:pass-)?plugin|-load|--?plugin|-fuse-ld=\\S*/|--ld-path|--config|-ccc-|--gcc-toolchain|-include|-imacros|"
    "-fsycl-host-compiler|-o\\b|-MF|-dynamic-linker)";
static const char outside_path[] =
    "(?:^|[\\s;=,:]|-[IL])(?:~?/(?![A-Z]\\w*(?: |$))|\\.\\.?/)|/\\.\\.(?:/|$)|^[A-Za-z]:[/\\\\]|://";
static const char program_variable[] =
    "(?i)^(?:LD_|DYLD_|PYTHON|PERL|RUBY|NODE_|GIT_|SSH_|BASH|CMAKE_|CCC_|GCC_|GCONV|GLIBC_|MAKE|NINJA|LIT_|CCACHE|VALGRIND|OCL_ICD|OPENCL_LAYERS)|"
    "^(?:CC|CXX|CPP|FC|AS|AR|LD|ENV|IFS|PS4|SHELL|SHELLOPTS|HOME|EDITOR|PAGER|PROMPT_COMMAND|ZDOTDIR|TMP|TEMP|(?:C|CXX|CPP|LD)FLAGS)$|"
    "PATH|DIRS?$|ROOT$|PRELOAD|LAUNCHER|WRAPPER|COMMAND|PLUGINS?$|ALT_DRIVERS|FORCE_LOAD|SUBSCRIBERS|DISPATCHER|OVERRIDE_PI|_LIBRARY$|_FILE(?:_?NAME)?S?$|"
    "SYMBOLIZER|PROXY|TOKEN|SECRET|PASSWORD|CREDENTIAL|_KEY$";

/* CMake runs what these name, and pastes flags into ninja's shell commands. */
static const char toolchain_variable[] =
    "(?i)FLAGS|^(?:ASM|CUDA|HIP|OBJC|ISPC|SWIFTC|CSHARP|PKG_CONFIG)|^RC$";

/* Any other could choose the cases, read a file of options, or send results to a host. */
static const char steering_gtest_option[] =
    "^(?:--?|/)gtest[_-](?!repeat=[1-9]\\d*$|death_test_style=|catch_exceptions|(?:break|throw)_on_failure)";

bool policy_is_bookkeeping(const char *name)
{
    return pattern_match(
        "^(?:GITHUB_|RUNNER_|ACTIONS_|CCACHE_|LIT_|CI$|ARGS$|PWD$|PATH$|LD_LIBRARY_PATH$|HOME$|CC$|CXX$|(?:C|CXX|LD)FLAGS$|DEBIAN_|LANG$|LC_|TERM$|"
        "ONEAPI_DEVICE_SELECTOR$|SYCL_DEVICE_FILTER$|ZE_AFFINITY_MASK$|\\w+_VISIBLE_DEVICES$)",
        name, NULL);
}

bool policy_names_program(const char *entry)
{
    g_autofree char *name = entry_name(entry);
    const char *value = entry_value(entry);
    return pattern_match(program_variable, name, NULL) ||
           !pattern_match(VARIABLE_NAME, name, NULL) || pattern_match(program_flag, value, NULL) ||
           pattern_match("/|\\\\|\\.so\\b|\\*\\*\\*|[`$\\n]|symbolizer|output: *file", value, NULL);
}

char *option_name(const char *word)
{
    return g_strndup(word, text_after(word, "-G") ? 2 : strcspn(word, "=:"));
}

GStrv policy_spell_options(const Profile *profile, Tool tool, char *const *args)
{
    GStrv spelled = NULL;
    STRV_EACH (arg, args) {
        const Option *option = tool == TOOL_CMAKE ? NULL : profile_option(profile, *arg);
        bool has_next = arg[1] != NULL;
        if (option && option->value) {
            const char *attached = (*arg)[1] == '-' ? strchr(*arg, '=')
                                   : (*arg)[2]      ? *arg + 1 + ((*arg)[2] == '=')
                                                    : NULL;
            const char *value = attached ? attached + 1 : has_next ? *++arg : "";
            if (text_equal(option->name, "--cmake-opt"))
                strv_add(&spelled, value);
            else if (!option->ignored)
                strv_addf(&spelled, "%s=%s", option->name, value);
        } else if (option) {
            strv_add(&spelled, option->name);
        } else if (has_next && (pattern_match("^-[DGUCAT]$", *arg, NULL) ||
                                (text_after(*arg, "--") && !strchr(*arg, '=') && *arg[1] != '-'))) {
            strv_addf(&spelled, "%s%s%s", arg[0], arg[0][1] == '-' ? "=" : "", arg[1]);
            arg++;
        } else {
            strv_add(&spelled, *arg);
        }
    }
    return spelled;
}

/* lit and ninja hand flags to a shell. Elsewhere, `;` only separates the items of a CMake list. */
static bool check_syntax(const char *name, const char *value, GError **error)
{
    bool flags = pattern_match("(?i)flags|opts", name, NULL);
    bool list_of_commands = !flags && pattern_match(";\\s*[\\w./]+\\s", value, NULL);
    if (!pattern_match(flags ? "[;&|<>`$()\\\\\\n#'\"*?{}]" : "[&|<>`$\\n]", value, NULL) &&
        !list_of_commands)
        return true;
    return fail(
        error, ERROR_INPUT,
        "the value of %s holds shell syntax, which cirepro never passes on; remove it from the recipe (`cirepro recipe` writes one to edit)",
        name);
}

static bool names_program(const char *word, const char *name, const char *value)
{
    if (text_after(value, SOURCE_PLACEHOLDER) || text_after(value, TOOLCHAIN_PLACEHOLDER))
        return pattern_match("/\\.\\.|[;\\s]|LAUNCHER", word, NULL);
    if (pattern_match(outside_path, value, NULL) || pattern_match(program_flag, value, NULL))
        return true;
    if (text_after(word, "-D"))
        return pattern_match(program_definition, name + 2, NULL) || text_has(value, "***") ||
               (text_equal(name, "-DLLVM_USE_LINKER") && strchr(value, '/'));
    /* CMake's own modes and scripts, which configure.py passes through. */
    return !pattern_match(
        "^(?:-[GUW].|--(?!toolchain|install|build$|open|workflow|find-package|graphviz|trace|profiling|debugger|system-info|help|version)\\w)",
        word, NULL);
}

static bool screen_options(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error)
{
    g_auto(GStrv) options =
        policy_spell_options(profile, recipe->configure.tool, recipe->configure.args);
    strv_replace(&recipe->configure.args, NULL);
    STRV_EACH (word, options) {
        g_autofree char *name = option_name(*word);
        if (names_program(*word, name, entry_value(*word))) {
            if (pattern_match("^-C|^--toolchain$|TOOLCHAIN_FILE", name, NULL))
                strv_add_once(&recipe->doubts,
                              "CI gave CMake a file of settings, which is not replayed");
            strv_add_once(&recipe->dropped, name);
            continue;
        }
        if (!check_syntax(name, *word, error))
            return false;
        bool known = text_after(name, "-D")
                         ? strv_matches(profile->definitions, name + 2)
                         : text_equal(name, "-G") || profile_option(profile, name);
        if (!known)
            strv_add(unknown, *word);
        strv_add(&recipe->configure.args, *word);
    }
    return true;
}

static void screen_variables(Recipe *recipe, GStrv *variables, const Profile *profile,
                             GStrv *unknown)
{
    g_auto(GStrv) given = g_steal_pointer(variables);
    STRV_EACH (entry, given) {
        g_autofree char *name = entry_name(*entry);
        if (policy_names_program(*entry)) {
            strv_add_once(&recipe->dropped, name);
            continue;
        }
        if (!strv_matches(profile->variables, name))
            strv_add(unknown, *entry);
        strv_add(variables, *entry);
    }
}

/* A project may put any of them into a command, so each must be one plain word. */
static void screen_configure_variables(Recipe *recipe, const Profile *profile, GStrv *unknown)
{
    g_auto(GStrv) given = g_steal_pointer(&recipe->configure.environment);
    STRV_EACH (entry, given) {
        g_autofree char *name = entry_name(*entry);
        if (pattern_match(toolchain_variable, name, NULL) ||
            !pattern_match("^(?:\\w[\\w.,:+-]*)?\\z", entry_value(*entry), NULL))
            strv_add_once(&recipe->dropped, name);
        else
            strv_add(&recipe->configure.environment, *entry);
    }
    screen_variables(recipe, &recipe->configure.environment, profile, unknown);
}

static bool screen_params(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error)
{
    g_auto(GStrv) given = g_steal_pointer(&recipe->lit);
    g_auto(GStrv) variables = g_strsplit(text_or(map_get(given, "extra_environment"), ""), ",", -1);
    map_merge(&recipe->environment, variables);
    map_unset(&given, "extra_environment");
    STRV_EACH (param, given) {
        g_autofree char *name = entry_name(*param);
        const char *value = entry_value(*param);
        if (text_equal(name, "run_launcher") &&
            pattern_match("^(?:\\S*/)?valgrind\\b", value, NULL)) {
            strv_add_once(&recipe->checks, "valgrind");
        } else if (!pattern_match("^(?!.*(?:launcher|compiler|_dir$|_include$|_path$))\\w[\\w-]*$",
                                  name, NULL) ||
                   pattern_match(outside_path, value, NULL) ||
                   pattern_match(program_flag, value, NULL)) {
            strv_add_once(&recipe->dropped, name);
        } else {
            if (!check_syntax(name, value, error))
                return false;
            if (!strv_matches(profile->lit_params, name))
                strv_add(unknown, *param);
            strv_add(&recipe->lit, *param);
        }
    }
    return true;
}

const char *policy_refused_argument(char *const *arguments)
{
    STRV_EACH (word, arguments) {
        g_autofree char *inside = pattern_replace("\\{(?:source|build)\\}(?=/|$)", *word, "inside");
        if (pattern_match(outside_path, inside, NULL) ||
            pattern_match("[{~]|\\.\\.|^-\\w+/|\\*\\*\\*", inside, NULL) ||
            pattern_match(steering_gtest_option, *word, NULL))
            return *word;
    }
    return NULL;
}

static void screen_arguments(Recipe *recipe, Failure *failure, GStrv *unknown)
{
    const char *refused = policy_refused_argument(failure->arguments);
    if (refused) {
        g_autofree char *name = option_name(*refused == '-' ? refused : text_basename(refused));
        g_autofree char *doubt =
            g_strdup_printf("CI gave its binary an argument that is not replayed (%s)", name);
        strv_add_once(&recipe->doubts, doubt);
        strv_replace(&failure->arguments, NULL);
    }
    STRV_EACH (word, failure->arguments)
        strv_add_once(unknown, *word);
}

bool policy_apply(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error)
{
    if (!screen_options(recipe, profile, unknown, error) ||
        !screen_params(recipe, profile, unknown, error))
        return false;
    screen_configure_variables(recipe, profile, unknown);
    screen_variables(recipe, &recipe->environment, profile, unknown);
    screen_variables(recipe, &recipe->job_environment, profile, unknown);
    ARRAY_EACH (Failure, failure, recipe->failures)
        screen_arguments(recipe, failure, unknown);
    return true;
}
