/* Every pattern that refuses something is tried with pattern_may_match, and every one that allows
 * something with pattern_match, so that a search which fails to finish lets nothing through. */
#include "recipe/policy.h"

#include "base/pattern.h"
#include "base/placeholders.h"
#include "base/text.h"
#include "device/simulation.h"
#include "recipe/sycl_settings.h"

#define SECRET_NAME "PROXY|TOKEN|SECRET|PASSWORD|CREDENTIAL|_KEY$"

/* These CMake settings choose a program, a script or where to download from. */
static const char program_definition[] =
    "(?i)LAUNCHER|CCACHE|TOOLCHAIN_FILE|_COMPILER(?:_ARG1)?$|^FETCHCONTENT|^RULE_LAUNCH|"
    "^CMAKE_(?:PROJECT_.*INCLUDE.*|USER_MAKE_RULES.*|AR|RANLIB|NM|STRIP|OBJCOPY|LINKER|"
    "\\w+_(?:COMPILE_OBJECT|LINK_EXECUTABLE|CREATE_\\w+|ARCHIVE_\\w+|CLANG_TIDY|CPPCHECK|CPPLINT|"
    "INCLUDE_WHAT_YOU_USE|EMULATOR|AR|RANLIB))$|"
    "(?:PROGRAM|EXECUTABLE|COMMAND|SCRIPT|TABLEGEN|_EXE|_LIT|LIT_ARGS|LIT_FLAGS|_REPO|_REPOSITORY|"
    "_URL|_TAG|_PATH|_DIR|_PREFIX|EXTRA_ENVIRONMENT)$";

/* These make a compiler run a program, or read or write a file of the flag's choosing. */
static const char program_flag[] =
    "(?:^|[\\s,;=])(?:@|-B|-wrapper|--?specs|-f(?:pass-)?plugin|-load|--?plugin|-fuse-ld=\\S*/|"
    "--ld-path|--config|-ccc-|--gcc-toolchain|-include|-imacros|-fsycl-host-compiler|-o\\b|-MF|"
    "-dynamic-linker)";

/* An MSVC flag such as /MD is no path. */
static const char outside_path[] = "(?:^|[\\s;=,:]|-[IL])(?:~?/(?![A-Z]\\w*(?: |$))|\\.\\.?/)|"
                                   "/\\.\\.(?:/|$)|^[A-Za-z]:[/\\\\]|://";

static const char program_variable[] =
    "(?i)^(?:LD_|DYLD_|PYTHON|PERL|RUBY|NODE_|GIT_|SSH_|BASH|CMAKE_|CCC_|GCC_|GCONV|GLIBC_|MAKE|"
    "NINJA|LIT_|CCACHE|VALGRIND|OCL_ICD|OPENCL_LAYERS)|"
    "^(?:CC|CXX|CPP|FC|AS|AR|LD|ENV|IFS|PS4|SHELL|SHELLOPTS|HOME|EDITOR|PAGER|PROMPT_COMMAND|"
    "ZDOTDIR|TMP|TEMP|(?:C|CXX|CPP|LD)FLAGS)$|"
    "PATH|DIRS?$|ROOT$|PRELOAD|LAUNCHER|WRAPPER|COMMAND|PLUGINS?$|ALT_DRIVERS|FORCE_LOAD|"
    "SUBSCRIBERS|DISPATCHER|OVERRIDE_PI|_LIBRARY$|_FILE(?:_?NAME)?S?$|SYMBOLIZER|" SECRET_NAME;

/* These stay this machine's own, even where CI pointed them into its trees. */
static const char machine_variable[] =
    "(?i)HOME$|^TE?MP|CACHE_?(?:DIR|PATH)|^(?:OCL_ICD|GIT_|SSH_|CMAKE_|MAKE|NINJA|LIT_|CCACHE)|" SECRET_NAME;

/* These say where CI's machine keeps a tool, a library or an SDK. */
static const char location_name[] =
    "(?i)(?:PATH|DIRS?|DIRECTORY|ROOT|PREFIX|LOCATION|URL|_INCLUDE|COMPILER|_ENV|WORKSPACE)$";

/* CMake looks for packages where these variables say. */
static const char search_variable[] = "(?:_DIR|ROOT)\\}?$|^CMAKE_\\w+_PATH$|^PKG_CONFIG_PATH$";

/* These name where something goes, or a tool that cirepro chooses itself. */
static const char no_dependency[] =
    "(?i)\\b(?:CMAKE_)?INSTALL_|^CPACK_|OUTPUT|CACHE|LAUNCHER|^Python\\d?_ROOT_DIR$|"
    "(?:\\b|_)(?:LIT|BUILD|BASE|LOGS?|TE?MP)(?:_DIR|_ARGS|_FLAGS)?\\b";

/* A workflow's variables reach all its jobs, and no Linux job has a use for this. */
static const char foreign_installer[] = "(?i)^\\w+=https?://\\S+\\.(?:exe|msi|dmg|pkg)$";

/* CMake runs what these name, and pastes flags into ninja's shell commands. */
static const char toolchain_variable[] =
    "(?i)FLAGS|^(?:ASM|CUDA|HIP|OBJC|ISPC|SWIFTC|CSHARP|PKG_CONFIG)|^RC$";

/* Any other could choose the cases, read a file of options, or send results to a host. */
static const char steering_gtest_option[] = "^(?:--?|/)gtest[_-](?!repeat=[1-9]\\d*$|"
                                            "death_test_style=|catch_exceptions|"
                                            "(?:break|throw)_on_failure)";

/* Any other is one of CMake's own modes or scripts, which configure.py passes through. */
static const char harmless_option[] =
    "^(?:-[GUW].|--(?!toolchain|install|build$|open|workflow|find-package|graphviz|trace|"
    "profiling|debugger|system-info|help|version)\\w)";

static const char settings_file_option[] = "^-C|^--toolchain$|TOOLCHAIN_FILE";

bool policy_is_bookkeeping(const char *name)
{
    return sycl_variable_picks_device(name) ||
           pattern_match("^(?:GITHUB_|RUNNER_|ACTIONS_|CCACHE_|LIT_|DEBIAN_|LC_|(?:CI|ARGS|PWD|"
                         "PATH|LD_LIBRARY_PATH|HOME|CC|CXX|(?:C|CXX|LD)FLAGS|LANG|TERM)$)",
                         name, NULL);
}

bool policy_refuses_variable(const char *entry)
{
    g_autofree char *name = entry_name(entry);
    if (!pattern_match(VARIABLE_NAME, name, NULL) || simulation_may_open_socket(entry))
        return true;
    if (pattern_match("^TZ=[A-Za-z_]+(?:/[\\w+-]+)+\\z", entry, NULL))
        return false;
    /* A project may build the driver that its tests run on. */
    if (placeholders_are_all(entry_value(entry)))
        return pattern_may_match(machine_variable, name) &&
               !pattern_match("^OCL_ICD_(?:VENDORS|FILENAMES)$", name, NULL);
    g_autofree char *value = placeholders_remove(entry_value(entry));
    return pattern_may_match(program_variable, name) || pattern_may_match(program_flag, value) ||
           placeholders_in(value) ||
           pattern_may_match("/|\\\\|\\.so\\b|\\*\\*\\*|[`$\\n]|symbolizer|output: *file", value);
}

bool policy_loss_could_matter(const char *name)
{
    if (*name == '-')
        return pattern_may_match(settings_file_option, name) ||
               pattern_may_match("(?i)^(?!.*LIT_).*(?:FLAGS|OPTS|OPTIONS)", name);
    bool is_a_setting = pattern_match("^\\w[\\w-]*$", name, NULL);
    return is_a_setting && !pattern_match(machine_variable, name, NULL) &&
           !pattern_match(location_name, name, NULL);
}

bool policy_may_name_dependency(const char *name)
{
    const char *definition = text_after(name, "-D");
    return (definition || pattern_match(search_variable, name, NULL)) &&
           !pattern_match(no_dependency, text_or(definition, name), NULL);
}

bool policy_is_given(const Recipe *recipe, const char *name)
{
    STRV_EACH (word, recipe->configure.args) {
        g_autofree char *given = option_name(*word);
        if (text_equal(given, name))
            return true;
    }
    return map_get(recipe->environment, name) || map_get(recipe->lit, name);
}

void policy_add_doubts_of_dropped(const Recipe *recipe, GStrv *doubts)
{
    STRV_EACH (name, recipe->dropped)
        if (policy_loss_could_matter(*name) && !policy_is_given(recipe, *name))
            strv_addf(doubts, "CI's %s is not replayed (give it with %s)", *name,
                      **name == '-' ? "--option" : "--env");
}

char *option_name(const char *word)
{
    if (text_after(word, "-G") || text_after(word, "-C"))
        return g_strndup(word, 2);
    return g_strndup(word, strcspn(word, "=:"));
}

/* The value that is written in the option's own word, as in --build-type=Debug or -tDebug. */
static const char *attached_value(const char *word)
{
    if (text_after(word, "--"))
        return strchr(word, '=') ? entry_value(word) : NULL;
    if (!word[2])
        return NULL;
    return text_or(text_after(word + 2, "="), word + 2);
}

/* These two add the option that starts at arg, and return how many more words it took. */

static int spell_known(const Option *option, char *const *arg, GStrv *spelled)
{
    if (!option->value) {
        strv_add(spelled, option->name);
        return 0;
    }
    const char *attached = attached_value(*arg);
    const char *value = text_or(attached, text_or(arg[1], ""));
    if (text_equal(option->name, "--cmake-opt"))
        strv_add(spelled, value);
    else if (!option->ignored)
        strv_addf(spelled, "%s=%s", option->name, value);
    return !attached && arg[1];
}

static int spell_other(char *const *arg, GStrv *spelled)
{
    if (arg[1] && pattern_match("^-[DGUCAT]$", *arg, NULL)) {
        strv_addf(spelled, "%s%s", arg[0], arg[1]);
        return 1;
    }
    if (arg[1] && text_after(*arg, "--") && !strchr(*arg, '=') && *arg[1] != '-') {
        strv_addf(spelled, "%s=%s", arg[0], arg[1]);
        return 1;
    }
    strv_add(spelled, *arg);
    return 0;
}

GStrv policy_spell_options(const Profile *profile, Tool tool, char *const *args)
{
    GStrv spelled = NULL;
    STRV_EACH (arg, args) {
        const Option *option = NULL;
        if (tool != TOOL_CMAKE)
            option = profile_option(profile, *arg);
        if (option)
            arg += spell_known(option, arg, &spelled);
        else
            arg += spell_other(arg, &spelled);
    }
    return spelled;
}

/* lit and ninja hand flags to a shell. Elsewhere, `;` only separates the items of a CMake list. */
static bool has_shell_syntax(const char *name, const char *value)
{
    if (pattern_may_match("(?i)flags|opts", name))
        return pattern_may_match("[;&|<>`$()\\\\\\n#'\"*?{}]", value);
    return pattern_may_match("[&|<>`$\\n]|;\\s*[\\w./]+\\s", value);
}

static bool check_syntax(const char *name, const char *value, GError **error)
{
    g_autofree char *rest = placeholders_remove(value);
    if (!has_shell_syntax(name, rest))
        return true;
    return fail(error, ERROR_INPUT,
                "the value of %s holds shell syntax, which cirepro never passes on; remove it from "
                "the recipe (`cirepro recipe` writes one to edit)",
                name);
}

/* Whether the value leads anywhere but into the replay's own trees. */
static bool leads_outside(const char *value)
{
    g_autofree char *rest = placeholders_remove(value);
    return placeholders_in(rest) || pattern_may_match(outside_path, rest) ||
           pattern_may_match(program_flag, value);
}

static bool refuses_option(const char *word, const char *name)
{
    const char *value = text_or(text_after(word, "-C"), entry_value(word));
    const char *definition = text_after(name, "-D");
    if (leads_outside(value))
        return true;
    if (placeholders_are_all(value) &&
        (definition || pattern_match("^(?:-C|--toolchain)$", name, NULL)))
        return pattern_may_match("(?i)LAUNCH", name);
    if (!definition)
        return !pattern_match(harmless_option, word, NULL);
    return pattern_may_match(program_definition, definition) || text_has(value, "***") ||
           (g_str_has_suffix(name, "_USE_LINKER") && strchr(value, '/'));
}

static bool profile_knows_option(const Profile *profile, const char *name)
{
    if (text_after(name, "-D"))
        return strv_matches(profile->definitions, text_after(name, "-D"));
    return text_equal(name, "-G") || profile_option(profile, name);
}

static bool screen_options(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error)
{
    g_auto(GStrv) options =
        policy_spell_options(profile, recipe->configure.tool, recipe->configure.args);
    strv_replace(&recipe->configure.args, NULL);
    STRV_EACH (word, options) {
        g_autofree char *name = option_name(*word);
        if (refuses_option(*word, name)) {
            if (pattern_may_match(settings_file_option, name))
                strv_add_once(&recipe->doubts,
                              "CI gave CMake a file of settings, which is not replayed");
            strv_add_once(&recipe->dropped, name);
            continue;
        }
        if (!check_syntax(name, *word, error))
            return false;
        if (!profile_knows_option(profile, name))
            strv_add(unknown, *word);
        strv_add(&recipe->configure.args, *word);
    }
    return true;
}

/* A variable that points into a tree may make a program load or run a file from there, which even
 * a trusted commit never asked for. So it needs consent. */
static void screen_variables(Recipe *recipe, GStrv *variables, const Profile *profile,
                             GStrv *unknown)
{
    g_auto(GStrv) given = g_steal_pointer(variables);
    STRV_EACH (entry, given) {
        g_autofree char *name = entry_name(*entry);
        if (policy_refuses_variable(*entry)) {
            strv_add_once(&recipe->dropped, name);
            continue;
        }
        if (!strv_matches(profile->variables, name) || placeholders_in(*entry))
            strv_add(unknown, *entry);
        strv_add(variables, *entry);
    }
}

/* A project may put any of them into a command, so each must be one plain word. No program is
 * named KEY:VALUE, so such parts may follow semicolons. */
static void screen_configure_variables(Recipe *recipe, const Profile *profile, GStrv *unknown)
{
    g_auto(GStrv) given = g_steal_pointer(&recipe->configure.environment);
    STRV_EACH (entry, given) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *value = placeholders_remove(entry_value(*entry));
        if (pattern_may_match(toolchain_variable, name) ||
            !pattern_match("^(?:\\w[\\w.,:+-]*(?:;\\w+:[\\w.,:+-]*)*)?\\z", value, NULL))
            strv_add_once(&recipe->dropped, name);
        else
            strv_add(&recipe->configure.environment, *entry);
    }
    screen_variables(recipe, &recipe->configure.environment, profile, unknown);
}

static bool refuses_param(const char *name, const char *value)
{
    if (!pattern_match("^\\w[\\w-]*$", name, NULL) || leads_outside(value))
        return true;
    return !placeholders_are_all(value) &&
           pattern_may_match("launcher|compiler|_dir$|_include$|_path$", name);
}

static bool screen_params(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error)
{
    sycl_unpack_params(recipe);
    g_auto(GStrv) given = g_steal_pointer(&recipe->lit);
    STRV_EACH (param, given) {
        g_autofree char *name = entry_name(*param);
        if (refuses_param(name, entry_value(*param))) {
            strv_add_once(&recipe->dropped, name);
            continue;
        }
        if (!check_syntax(name, entry_value(*param), error))
            return false;
        if (!strv_matches(profile->lit_params, name) || placeholders_in(*param))
            strv_add(unknown, *param);
        strv_add(&recipe->lit, *param);
    }
    return true;
}

/* The first that names a path outside the build, or NULL. One refusal drops them all. */
static const char *refused_argument(char *const *arguments)
{
    STRV_EACH (word, arguments) {
        g_autofree char *rest = pattern_replace("\\{(?:source|build)\\}(?=/|$)", *word, "inside");
        if (pattern_may_match(outside_path, rest) ||
            pattern_may_match("\\{|~(?!\\[)|\\.\\.|^-\\w+/|\\*\\*\\*", rest) ||
            pattern_may_match(steering_gtest_option, *word))
            return *word;
    }
    return NULL;
}

static void screen_arguments(Recipe *recipe, Test *test, GStrv *unknown)
{
    const char *refused = refused_argument(test->arguments);
    if (refused) {
        g_autofree char *name = option_name(*refused == '-' ? refused : text_basename(refused));
        g_autofree char *doubt =
            g_strdup_printf("CI gave its binary an argument that is not replayed (%s)", name);
        strv_add_once(&recipe->doubts, doubt);
        strv_replace(&test->arguments, NULL);
    }
    strv_extend_once(unknown, test->arguments);
}

static void forget_foreign_installers(GStrv *variables)
{
    g_auto(GStrv) given = g_steal_pointer(variables);
    STRV_EACH (entry, given)
        if (!pattern_match(foreign_installer, *entry, NULL))
            strv_add(variables, *entry);
}

bool policy_apply(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error)
{
    forget_foreign_installers(&recipe->configure.environment);
    forget_foreign_installers(&recipe->environment);
    forget_foreign_installers(&recipe->job_environment);
    if (!screen_options(recipe, profile, unknown, error) ||
        !screen_params(recipe, profile, unknown, error))
        return false;
    screen_configure_variables(recipe, profile, unknown);
    screen_variables(recipe, &recipe->environment, profile, unknown);
    screen_variables(recipe, &recipe->job_environment, profile, unknown);
    ARRAY_EACH (Failure, failure, recipe->failures)
        screen_arguments(recipe, &failure->what, unknown);
    return true;
}
