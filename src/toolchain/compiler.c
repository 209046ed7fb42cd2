#include "toolchain/compiler.h"

#include "base/pattern.h"
#include "base/text.h"

static const Field host_compiler_fields[] = {
    {FIELD(HostCompiler, cc, FIELD_TEXT)},
    {FIELD(HostCompiler, cxx, FIELD_TEXT)},
    {FIELD(HostCompiler, banner, FIELD_TEXT)},
    {FIELD(HostCompiler, differs_from_ci, FIELD_BOOL)},
    {0},
};
SCHEMA_DEFINE(HostCompiler, host_compiler, host_compiler_fields, 0);

typedef struct {
    const char *id; /* CMake's name for it, and NULL for the system's default */
    const char *cc, *cxx;
    const char *in_banner;
} Vendor;

/* Where CI's vendor is not installed, these are tried in order. */
static const Vendor vendors[] = {
    {NULL, "cc", "c++", NULL},
    {"GNU", "gcc", "g++", ""},
    {"IntelLLVM", "icx", "icpx", "oneAPI"},
    {"Clang", "clang", "clang++", "clang"},
};

#define VENDORS_EACH(vendor)                                                                       \
    for (const Vendor *vendor = vendors; vendor < vendors + G_N_ELEMENTS(vendors); vendor++)

/* Returns the vendor of a program such as /usr/bin/g++-12, or NULL. */
static const Vendor *vendor_of_program(const char *program)
{
    g_autofree char *stem = pattern_capture("([a-z+]+)(?:-[\\d.]+)?(?:\\.exe)?$", program);
    VENDORS_EACH (vendor)
        if (text_equal(stem, vendor->cc) || text_equal(stem, vendor->cxx))
            return vendor;
    return NULL;
}

static const Vendor *vendor_of(const Compiler *compiler)
{
    VENDORS_EACH (vendor)
        if (compiler->id && text_equal(compiler->id, vendor->id))
            return vendor;
    return vendor_of_program(text_or(compiler->cxx, compiler->cc));
}

/* The longest mark decides, since one banner can mention several vendors. */
static const char *id_in_banner(const char *banner)
{
    const Vendor *found = NULL;
    VENDORS_EACH (vendor) {
        if (!vendor->in_banner || !text_has(banner, vendor->in_banner))
            continue;
        if (!found || strlen(vendor->in_banner) > strlen(found->in_banner))
            found = vendor;
    }
    if (!found)
        return NULL;
    return found->id;
}

char *compiler_describe(const Compiler *compiler)
{
    const Vendor *vendor = vendor_of(compiler);
    const char *name = text_or(compiler->id, text_or(compiler->cxx, compiler->cc));
    if (vendor)
        name = vendor->cc;
    if (!name)
        return NULL;
    return strv_join(" ", WORDS(name, compiler->version));
}

/* Returns the pair if both its halves are installed, or else NULL. */
static HostCompiler *find_pair(Executor *exec, const char *prefix, const Vendor *vendor,
                               const char *suffix)
{
    g_autofree char *cc = g_strconcat(prefix, vendor->cc, suffix, NULL);
    g_autofree char *cxx = g_strconcat(prefix, vendor->cxx, suffix, NULL);
    g_autoptr(HostCompiler) pair = host_compiler_new();
    pair->cxx = exec_find_program(exec, cxx);
    if (!pair->cxx)
        return NULL;
    pair->cc = exec_find_program(exec, cc);
    if (!pair->cc)
        return NULL;
    return g_steal_pointer(&pair);
}

/* Either half of a pair names both. */
static HostCompiler *find_typed(Executor *exec, const char *typed, GError **error)
{
    const Vendor *vendor = vendor_of_program(typed);
    Match match;
    if (!vendor || !pattern_match("^(.*?)[a-z+]+(-[\\d.]+)?$", typed, &match)) {
        fail(error, ERROR_UNANSWERED,
             "'%s' is no compiler that cirepro can pair; name gcc, clang or icx, with any "
             "directory or version",
             typed);
        return NULL;
    }
    g_autofree char *prefix = match_group(&match, 1);
    g_autofree char *suffix = match_group(&match, 2);
    HostCompiler *pair = find_pair(exec, prefix, vendor, suffix);
    if (!pair)
        fail(error, ERROR_UNANSWERED, "the compiler %s is not installed", typed);
    return pair;
}

/* Returns the suffix that Debian gives CI's version, such as "-18", or NULL. */
static char *version_suffix(const Compiler *ci)
{
    g_autofree char *major = pattern_capture("^(\\d+)\\.", ci->version);
    if (major)
        return g_strconcat("-", major, NULL);
    return pattern_capture("(-\\d+)$", text_or(ci->cxx, ci->cc));
}

/* A recipe's compiler only picks among the names in our table, so it cannot name a program. */
static HostCompiler *find_closest(Executor *exec, const Compiler *ci, GError **error)
{
    const Vendor *in_ci = vendor_of(ci);
    g_autofree char *suffix = version_suffix(ci);
    HostCompiler *pair = NULL;
    if (in_ci && suffix)
        pair = find_pair(exec, "", in_ci, suffix);
    if (in_ci && !pair)
        pair = find_pair(exec, "", in_ci, "");
    VENDORS_EACH (vendor)
        if (!pair)
            pair = find_pair(exec, "", vendor, "");
    if (!pair)
        fail(error, ERROR_UNANSWERED, "no C and C++ compiler is installed: apt install g++");
    return pair;
}

bool compiler_differs(const Compiler *ci, const Compiler *local)
{
    if (ci->version && local->version && !text_equal(ci->version, local->version))
        return true;
    const Vendor *in_ci = vendor_of(ci);
    if (!in_ci)
        return ci->id || ci->cc || ci->cxx;
    return in_ci->id && in_ci != vendor_of(local);
}

bool compiler_compare(const Context *context, const Compiler *local, GError **error)
{
    if (!local->id && !local->cxx)
        return true;
    const Compiler *ci = &context->task->ci->compiler;
    g_autofree char *theirs = compiler_describe(ci);
    g_autofree char *ours = compiler_describe(local);
    bool differs = compiler_differs(ci, local);
    if (differs && !context->task->overrides->compiler)
        return notes_substitute(context->notes, ROW_COMPILER, theirs, ours, error);
    notes_compare(context->notes, ROW_COMPILER, theirs, ours, differs);
    return true;
}

bool compiler_identify(const Context *context, HostCompiler *pair, GError **error)
{
    pair->banner = exec_query(context->exec, &(Step){.argv = WORDS(pair->cxx, "--version")});
    g_autofree char *version =
        pattern_capture("(?:version |Compiler |\\) )(\\d+(?:\\.\\d+)+)", pair->banner);
    Compiler local = {
        .cxx = pair->cxx, .id = (char *)id_in_banner(pair->banner), .version = version};
    pair->differs_from_ci = compiler_differs(&context->task->ci->compiler, &local);
    return compiler_compare(context, &local, error);
}

HostCompiler *compiler_choose(const Context *context, GError **error)
{
    const Compiler *ci = &context->task->ci->compiler;
    const char *typed = context->task->overrides->compiler;
    g_autoptr(HostCompiler) chosen = NULL;
    if (typed)
        chosen = find_typed(context->exec, typed, error);
    else
        chosen = find_closest(context->exec, ci, error);
    return chosen && compiler_identify(context, chosen, error) ? g_steal_pointer(&chosen) : NULL;
}

HostCompiler *compiler_of_toolchain(const Toolchain *toolchain)
{
    HostCompiler *pair = host_compiler_new();
    pair->cxx = g_strdup(toolchain->compiler);
    pair->cc = pattern_replace("\\+\\+$|(?<=ic)p(?=x$)", pair->cxx, "");
    return pair;
}
