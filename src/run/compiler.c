/* The host compiler for a source build: CI's if it is installed, or else the closest. */
#include "run/step.h"

static const struct {
    const char *id, *cc, *cxx;
} families[] = {
    {"Clang", "clang", "clang++"},
    {"IntelLLVM", "icx", "icpx"},
    {"GNU", "gcc", "g++"},
    {NULL, "cc", "c++"},
};

/* The row for a program such as /usr/bin/g++-12, or -1. */
static int family_of(const char *program)
{
    g_autofree char *stem = pattern_capture("([a-z+]+)(?:-[\\d.]+)?(?:\\.exe)?$", program);
    for (size_t i = 0; stem && i < G_N_ELEMENTS(families); i++)
        if (text_equal(stem, families[i].cc) || text_equal(stem, families[i].cxx))
            return (int)i;
    return -1;
}

static int ci_family(const Compiler *compiler)
{
    for (size_t i = 0; compiler->id && i < G_N_ELEMENTS(families); i++)
        if (text_equal(compiler->id, families[i].id))
            return (int)i;
    return family_of(text_or(compiler->cxx, compiler->cc));
}

char *compiler_describe(const Compiler *compiler)
{
    int family = ci_family(compiler);
    const char *name = family >= 0 ? families[family].cc
                                   : text_or(compiler->id, text_or(compiler->cxx, compiler->cc));
    return name ? g_strconcat(name, compiler->version ? " " : NULL, compiler->version, NULL) : NULL;
}

static bool try_pair(Run *run, const char *prefix, int family, const char *suffix)
{
    g_autofree char *cc = g_strconcat(prefix, families[family].cc, suffix, NULL);
    g_autofree char *cxx = g_strconcat(prefix, families[family].cxx, suffix, NULL);
    text_take(&run->cxx, step_find_program(run, cxx));
    text_take(&run->cc, run->cxx ? step_find_program(run, cc) : NULL);
    return run->cc;
}

/* Either half of a pair names both. */
static bool find_typed(Run *run, const char *typed, GError **error)
{
    Match match;
    if (family_of(typed) < 0 || !pattern_match("^(.*?)[a-z+]+(-[\\d.]+)?$", typed, &match))
        return fail(
            error, ERROR_UNANSWERED,
            "'%s' is no compiler that cirepro can pair; name gcc, clang or icx, with any directory or version",
            typed);
    g_autofree char *prefix = match_group(&match, 1);
    g_autofree char *suffix = match_group(&match, 2);
    return try_pair(run, prefix, family_of(typed), suffix) ||
           fail(error, ERROR_UNANSWERED, "the compiler %s is not installed", typed);
}

/* A recipe's compiler only picks among the names in our table. */
static bool find_closest(Run *run, const Compiler *ci, GError **error)
{
    int family = ci_family(ci);
    g_autofree char *major = pattern_capture("^(\\d+)\\.", ci->version);
    g_autofree char *by_version = major ? g_strconcat("-", major, NULL)
                                        : pattern_capture("(-\\d+)$", text_or(ci->cxx, ci->cc));
    if (family >= 0 &&
        ((by_version && try_pair(run, "", family, by_version)) || try_pair(run, "", family, "")))
        return true;
    for (int other = G_N_ELEMENTS(families) - 1; other >= 0; other--)
        if (try_pair(run, "", other, ""))
            return true;
    return fail(error, ERROR_UNANSWERED, "no C and C++ compiler is installed: apt install g++");
}

bool compiler_choose(Run *run, GError **error)
{
    const Compiler *ci = &run->ci->compiler;
    const char *typed = run->overrides->compiler;
    if (!(typed ? find_typed(run, typed, error) : find_closest(run, ci, error)))
        return false;
    run->compiler_version = step_query(run, WORDS(run->cxx, "--version"));
    const char *banner = run->compiler_version;
    g_autofree char *version =
        pattern_capture("(?:version |Compiler |\\) )(\\d+(?:\\.\\d+)+)", banner);
    const char *id = !banner                      ? NULL
                     : text_has(banner, "oneAPI") ? "IntelLLVM"
                     : text_has(banner, "clang")  ? "Clang"
                                                  : "GNU";
    Compiler local = {.cxx = run->cxx, .id = (char *)id, .version = version};

    g_autofree char *theirs = compiler_describe(ci);
    g_autofree char *ours = compiler_describe(&local);
    int family = ci_family(ci);
    bool other_family =
        theirs && (family < 0 || (families[family].id && family != ci_family(&local)));
    bool differs = other_family || (ci->version && version && !text_equal(ci->version, version));
    run->other_compiler = differs;
    if (differs && !typed)
        return run_substitute(run, "compiler", theirs, ours, error);
    result_compare(run->result, "compiler", theirs, ours, differs);
    return true;
}
