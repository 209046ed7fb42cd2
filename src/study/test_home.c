#include "study/test_home.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"

#define SOURCES WORDS("*.cpp", "*.cc", "*.cxx")
#define CMAKE_FILES WORDS("*CMakeLists.txt", "*.cmake")

void test_home_clear(TestHome *home)
{
    g_strfreev(home->paths);
    g_free(home->words);
    *home = (TestHome){0};
}

/* With single spaces between and around its words, so that their layout does not matter. */
static char *plain_words(const char *text)
{
    g_autofree char *padded = g_strconcat(" ", text, " ", NULL);
    return pattern_replace("[\\s(),\"]+", padded, " ");
}

static bool file_has(Repository *repository, const char *tree, const char *path, const char *words)
{
    g_autofree char *text = repository_read_file(repository, tree, path, NULL);
    g_autofree char *plain = text && words ? plain_words(text) : NULL;
    return words ? text_has(plain, words) : text != NULL;
}

bool test_home_is_in(const TestHome *home, Repository *repository, const char *tree)
{
    STRV_EACH (path, home->paths)
        if (file_has(repository, tree, *path, home->words))
            return true;
    return false;
}

/* The files of these kinds that have the two parts side by side. */
static TestHome search(Repository *repository, const char *tree, char *const *kinds,
                       const char *first, const char *second)
{
    g_auto(GStrv) arguments = g_strdupv(WORDS("grep", "-l", "-z", "-F", "-w", "--all-match", "-e",
                                              text_or(first, second), "-e", second, tree, "--"));
    strv_extend(&arguments, kinds);
    g_auto(GStrv) found = repository_list(repository, &(GitCall){.arguments = arguments}, NULL);
    g_autofree char *both = g_strconcat(text_or(first, ""), " ", second, NULL);
    g_autofree char *words = plain_words(both);
    TestHome home = {0};
    STRV_EACH (entry, found) {
        const char *path = *entry + strlen(tree) + strlen(":");
        if (file_has(repository, tree, path, words))
            strv_add(&home.paths, path);
    }
    if (home.paths)
        home.words = g_steal_pointer(&words);
    return home;
}

static TestHome find_lit_file(Repository *repository, const char *tree, const Suite *suite,
                              const char *inside)
{
    TestHome home = {0};
    const char *directory = text_or(suite->standalone, suite->sources);
    if (directory) {
        strv_take(&home.paths, path_join(directory, inside));
        return home;
    }
    GitCall list = {.arguments = WORDS("ls-tree", "-r", "-z", "--name-only", tree)};
    g_auto(GStrv) paths = repository_list(repository, &list, NULL);
    g_autofree char *ending = g_strconcat("/", inside, NULL);
    STRV_EACH (path, paths)
        if (text_equal(*path, inside) || g_str_has_suffix(*path, ending))
            strv_add(&home.paths, *path);
    return home;
}

/* A test of ctest may be a case of googletest or Catch2 too, so each form is sought in turn. */
TestHome test_home_find(Repository *repository, const char *tree, const Profile *profile,
                        const Test *test)
{
    TestHome home = {0};
    const Suite *suite = profile_suite(profile, test, test->ci_run.target);
    if (!suite || suite->repository || !test->name)
        return home;
    TestId id = test_id(test->name);
    if (id.under_lit && !id.program && suite->runner == RUNNER_LIT)
        return find_lit_file(repository, tree, suite, id.path);

    g_autofree char *under_lit = test_id_case(id);
    const char *name = text_or(test->test_case, text_or(under_lit, test->name));
    Match match;
    if (pattern_match("(\\w+)(?:/\\d+)?\\.(\\w+)", name, &match)) {
        g_autofree char *group = match_group(&match, 1);
        g_autofree char *single = match_group(&match, 2);
        home = search(repository, tree, SOURCES, group, single);
    }
    if (!home.paths && suite->runner == RUNNER_CTEST) {
        home = search(repository, tree, CMAKE_FILES, "NAME", test->name);
        if (!home.paths)
            home = search(repository, tree, CMAKE_FILES, NULL, test->name);
        home.in_cmake = home.paths;
    }
    g_autofree char *quoted = g_strconcat("\"", name, "\"", NULL);
    return home.paths ? home : search(repository, tree, SOURCES, NULL, quoted);
}
