#include "exec/environment.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "device/simulation.h"
#include "recipe/config.h"

/* cirepro(1) has this list under ENVIRONMENT. */
static const char machine_variable[] =
    "^(?:HOME|USER|LOGNAME|SHELL|EDITOR|TERM|TMPDIR|TZ|"
    "(?:LD_LIBRARY_|LIBRARY_|C|C_INCLUDE_|CPLUS_INCLUDE_|COMPILER_|CMAKE_PREFIX_)?PATH|PKG_CONFIG_\\w+|"
    "PYTHON(?:PATH|HOME|USERBASE)|VIRTUAL_ENV|CONDA_PREFIX|PYENV_(?:ROOT|VERSION)|"
    "(?:ONEAPI_|CMPLR_|TBB|MKL)ROOT|(?:CUDA|ROCM|HIP)_(?:PATH|HOME)|(?:CUDA|HIP|ROCR)_VISIBLE_DEVICES|"
    "(?:OCL_ICD|ZES?|POCL|RUSTICL|NEO|IGC)_\\w+|[A-Z]+SAN_(?:OPTIONS|SYMBOLIZER_PATH)|"
    "(?i:(?:https?|ftp|all|no)_proxy)|SSL_CERT_(?:FILE|DIR)|(?:CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO)=";

/* These lead to the user's own caches and settings, so only trusted code gets them. */
static const char private_variable[] = "^(?:XDG_(?:CACHE|CONFIG)_HOME|CCACHE_\\w+|GIT_CONFIG_\\w+|"
                                       "(?:POCL|NEO)_CACHE_DIR)=";

static bool is_passed_on(const char *entry)
{
    if (pattern_match("^(?:ZE_DEBUG|\\w*(?:TOKEN|SECRET|PASSWORD|_KEY))=", entry, NULL))
        return false;
    return pattern_match(machine_variable, entry, NULL) ||
           pattern_match(private_variable, entry, NULL);
}

/* A faulty file of settings is reported when consent is settled, before any step runs. */
static void add_users_choice(GStrv *environment)
{
    g_autoptr(Config) config = config_load(NULL);
    STRV_EACH (name, config ? config->variables : NULL)
        if (g_getenv(*name))
            map_set(environment, *name, g_getenv(*name));
}

GStrv environment_of_host(void)
{
    g_auto(GStrv) all = g_get_environ();
    GStrv kept = simulation_settings(all);
    STRV_EACH (entry, all)
        if (is_passed_on(*entry))
            strv_add_once(&kept, *entry);
    add_users_choice(&kept);
    /* A translated error would have another signature. */
    map_set(&kept, "LANG", "C.UTF-8");
    /* Every CI service sets this, and no log shows it. */
    map_set(&kept, "CI", "true");
    return kept;
}

char *environment_without_passwords(const char *text)
{
    return pattern_replace("(?:(?<=://)|^(?=[^/@:]+:[^/]*@))[^/\\s]*@", text, "");
}

void environment_keep_from_stranger(GStrv *environment)
{
    GStrv kept = NULL;
    STRV_EACH (entry, *environment) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *value = environment_without_passwords(entry_value(*entry));
        if (!pattern_match(private_variable, *entry, NULL))
            map_set(&kept, name, value);
    }
    /* The sandbox has another HOME, but must find what `pip install --user` put in this one. */
    g_autofree char *python_base = path_join(g_get_home_dir(), ".local");
    if (!map_get(kept, "PYTHONUSERBASE"))
        map_set(&kept, "PYTHONUSERBASE", python_base);
    add_users_choice(&kept);
    strv_replace(environment, kept);
}

void environment_prepend(GStrv *environment, const char *name, const char *directory)
{
    const char *before = map_get(*environment, name);
    if (!before || !*before) {
        map_set(environment, name, directory);
        return;
    }
    g_autofree char *joined = g_strconcat(directory, ":", before, NULL);
    map_set(environment, name, joined);
}
