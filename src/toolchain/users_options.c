#include "toolchain/users_options.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "toolchain/options.h"

#define MOST_NAMED 3

/* These change how a build is done, and not what it makes. The compiler has a row of its own. */
#define BYSTANDER                                                                                  \
    "^FETCHCONTENT_|_LAUNCHER$|CCACHE|INSTALL|_JOBS$|LIT_ARGS$|DOXYGEN|SPHINX|"                    \
    "^CMAKE_(?:\\w+_COMPILER$|MAKE_PROGRAM|EXPORT_|VERBOSE_|COLOR_|POLICY_)"

#define IS_PLACE "^(?:[/{]|\\.\\.?/)"
#define IS_ON "(?i)^(?:ON|YES|TRUE|Y|1)$"
#define IS_OFF "(?i)^(?:OFF|NO|FALSE|N|0|.*NOTFOUND|)$"

#define ARGUMENT "(?|\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\\s()\"]+))"
#define DECLARATION                                                                                \
    "(?i)\\b(?:option *\\(\\s*(\\w+)\\s+" ARGUMENT "(?:\\s+" ARGUMENT ")?|"                        \
    "set *\\(\\s*(\\w+)\\s+" ARGUMENT "\\s+CACHE\\b)"

/* CMake declares these itself, as empty unless a variable gives their first value. */
static const struct {
    const char *name, *variable;
} built_in[] = {
    {"CMAKE_BUILD_TYPE", "CMAKE_BUILD_TYPE"}, {"CMAKE_C_FLAGS", "CFLAGS"},
    {"CMAKE_CXX_FLAGS", "CXXFLAGS"},          {"CMAKE_EXE_LINKER_FLAGS", "LDFLAGS"},
    {"CMAKE_SHARED_LINKER_FLAGS", "LDFLAGS"},
};

static bool mean_the_same(const char *a, const char *b)
{
    return text_equal(a, b) || (pattern_match(IS_ON, a, NULL) && pattern_match(IS_ON, b, NULL)) ||
           (pattern_match(IS_OFF, a, NULL) && pattern_match(IS_OFF, b, NULL));
}

/* ninja knows which files CMake read. CMake's own modules are left out. */
static char *read_cmake_files(const BuildTree *tree, const Graph *graph, const CmakeCache *cache)
{
    const char *modules = text_or(map_get(cache->all, "CMAKE_ROOT"), tree->records);
    GString *all = g_string_new(NULL);
    ARRAY_EACH (Edge, edge, graph_edges(graph)) {
        if (!edge->outputs->len || !text_equal(edge->outputs->pdata[0], "build.ninja"))
            continue;
        ARRAY_EACH (char, input, edge->inputs) {
            if (!pattern_match("(?:CMakeLists\\.txt|\\.cmake)$", input, NULL) ||
                path_is_within(input, modules))
                continue;
            g_autofree char *path = g_canonicalize_filename(input, tree->directory);
            g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
            g_string_append_printf(all, "%s\n", text_or(text, ""));
        }
    }
    return g_string_free(all, FALSE);
}

/* The cache does not say which entries the user set, and only a new configure could tell for
 * certain. Returns NAME=VALUE for each default that the project spells out; a name may have
 * several.
 */
static GStrv declared_defaults(const char *cmake_files)
{
    GStrv defaults = NULL;
    Match match;
    for (const char *at = cmake_files; pattern_match(DECLARATION, at, &match);
         at = match_rest(&match)) {
        bool is_option = match_has(&match, 1);
        g_autofree char *name = match_group(&match, is_option ? 1 : 4);
        g_autofree char *value = match_group(&match, is_option ? 3 : 5);
        strv_addf(&defaults, "%s=%s", name, text_or(value, "OFF"));
    }
    return defaults;
}

/* A default that is computed may be anything. */
static bool allows(char *const *entries, const char *name, const char *value)
{
    g_autofree char *start = g_strconcat(name, "=", NULL);
    STRV_EACH (entry, entries) {
        const char *allowed = text_after(*entry, start);
        if (allowed && (text_has(allowed, "${") || mean_the_same(allowed, value)))
            return true;
    }
    return false;
}

static GStrv definitions_in(char *const *words)
{
    GStrv map = NULL;
    STRV_EACH (word, words) {
        g_auto(CmakeOption) option = cmake_option_parse(*word);
        if (option.name)
            map_set(&map, option.name, option.value);
    }
    return map;
}

/* Returns the value that each entry had in CI, as far as that is known. */
static GStrv expected_values(const Task *task, const CmakeCache *cache, char *const *given,
                             char *const *defaults)
{
    GStrv expected = NULL;
    STRV_EACH (entry, cache->settings) {
        g_autofree char *name = entry_name(*entry);
        const char *usual = map_get(defaults, name);
        if (usual || map_get(cache->undeclared, name))
            map_set(&expected, name, text_or(usual, ""));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        const char *name = built_in[i].name;
        const char *first = map_get(task->ci->configure.environment, built_in[i].variable);
        if (map_get(cache->settings, name))
            map_set(&expected, name, text_or(first, text_or(map_get(defaults, name), "")));
    }
    map_merge(&expected, given);
    return expected;
}

static bool could_matter(const Task *task, const char *name, const char *theirs, const char *ours)
{
    if (pattern_match(BYSTANDER, name, NULL) || pattern_match(IS_PLACE, theirs, NULL) ||
        pattern_match(IS_PLACE, ours, NULL))
        return false;
    return !cmake_options_value(task->profile->werror_off, name) ||
           options_failure_is_in_building(task);
}

typedef struct {
    GStrv theirs, ours; /* maps of the same names */
} Differing;

static void differing_clear(Differing *differing)
{
    g_strfreev(differing->theirs);
    g_strfreev(differing->ours);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Differing, differing_clear)

static Differing find_differing(const Context *context, const BuildTree *tree,
                                const CmakeCache *cache, char *const *words, const char *files)
{
    g_auto(GStrv) given = definitions_in(words);
    g_auto(GStrv) fewer_words = options_as_cmake_gets_them(context, tree, false);
    g_auto(GStrv) without_sdks = definitions_in(fewer_words);
    g_auto(GStrv) defaults = declared_defaults(files);
    g_auto(GStrv) expected = expected_values(context->task, cache, given, defaults);

    Differing differing = {0};
    STRV_EACH (entry, expected) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *theirs = build_tree_fill_placeholders(tree, entry_value(*entry));
        const char *ours = text_or(map_get(cache->all, name), "");
        bool is_alike = mean_the_same(theirs, ours) || allows(without_sdks, name, ours) ||
                        (!map_get(without_sdks, name) && allows(defaults, name, ours));
        if (is_alike || !could_matter(context->task, name, theirs, ours))
            continue;
        strv_add(&differing.theirs, *entry);
        map_set(&differing.ours, name, ours);
    }
    return differing;
}

static void doubt_variables(const Context *context, const char *cmake_files)
{
    STRV_EACH (entry, context->task->ci->configure.environment) {
        g_autofree char *name = entry_name(*entry);
        g_autofree char *use = g_strdup_printf("ENV{%s}", name);
        if (text_has(cmake_files, use))
            notes_doubt(context->notes, NULL, "CI configured its build with %s", *entry);
    }
}

static void note_differing(Notes *notes, const Differing *differing)
{
    g_autofree char *theirs = strv_join(" ", differing->theirs);
    g_autofree char *ours = strv_join(" ", differing->ours);
    notes_compare(notes, ROW_OPTIONS, theirs, ours, true);

    g_auto(GStrv) some = NULL;
    guint count = strv_count(differing->ours);
    for (guint i = 0; i < MIN(count, MOST_NAMED); i++)
        strv_add(&some, differing->ours[i]);
    if (count > MOST_NAMED)
        strv_addf(&some, "%u more", count - MOST_NAMED);
    g_autofree char *listed = strv_in_words(some, " and ");
    notes_doubt(notes, NULL, "your build has %s, unlike CI's", listed);
}

void users_options_compare(const Context *context, const BuildTree *tree, const Graph *graph,
                           const CmakeCache *cache)
{
    const Configure *ci = &context->task->ci->configure;
    bool are_known = ci->tool != TOOL_UNKNOWN || ci->args;
    g_auto(GStrv) words = are_known ? options_as_cmake_gets_them(context, tree, true) : NULL;
    if (!words) {
        notes_compare(context->notes, ROW_OPTIONS, NULL, "those of your build", true);
        if (!context->task->ci->options_unknown)
            notes_doubt(context->notes, NULL, "your build's options cannot be compared with CI's");
        return;
    }
    g_autofree char *files = read_cmake_files(tree, graph, cache);
    doubt_variables(context, files);
    g_auto(Differing) differing = find_differing(context, tree, cache, words, files);
    g_autofree char *all = ci->args ? strv_join(" ", ci->args) : g_strdup("the defaults");
    if (differing.ours)
        note_differing(context->notes, &differing);
    else
        notes_compare(context->notes, ROW_OPTIONS, all, all, false);
}
