/* What of a stranger's settings is kept, and how CI's paths become ours. */
#include "recipe/policy.h"
#include "base/pattern.h"
#include "base/placeholders.h"
#include "check.h"

TEST(paths_inside_cis_trees_are_placed)
{
    const TreeRoots trees = {.source = "/ci/my job", .build = "/ci/my job/build"};
    const char *const cases[][2] = {
        {"/ci/my job/build/lib/liba.so", "{build}/lib/liba.so"},
        {"-DLIT=/ci/my job/./build/../tools/lit.py", "-DLIT={source}/tools/lit.py"},
        {"-O1 -I/ci/my job/include -I/opt/include", "-O1 -I{source}/include -I/opt/include"},
        {"/ci/my job/build:/usr/lib:/ci/my job/lib/", "{build}:/usr/lib:{source}/lib/"},
        {"/ci/my job/build2/a", "{source}/build2/a"},
        {"/ci/my job/../other", "/ci/my job/../other"},
        {"/ci/my jobs/a", "/ci/my jobs/a"},
        {"/mirror/ci/my job/a", "/mirror/ci/my job/a"},
    };
    EACH_CASE (row, cases) {
        g_autofree char *placed = placeholders_insert(trees, (*row)[0]);
        assert_text(placed, (*row)[1]);
    }
}

TEST(only_variables_that_leave_the_trees_are_refused)
{
    STRV_EACH (entry, WORDS("UR_ADAPTERS_FORCE_LOAD={build}/lib/liba.so,{build}/lib/libb.so",
                            "ASAN_OPTIONS=halt_on_error=1:suppressions={source}/asan.supp",
                            "PYTHONPATH={source}/python:{build}", "MALLOC_PERTURB_=165"))
        assert_false(policy_refuses_variable(*entry));
    STRV_EACH (entry,
               WORDS("LD_PRELOAD={build}/../../liba.so", "LD_PRELOAD={build}/a.so:/opt/b.so",
                     "LD_PRELOAD={build}/a.so b.so", "DATA={build}-other/a", "DATA=..{build}",
                     "DATA={source}/$(a)", "HOME={build}", "API_TOKEN={source}"))
        assert_true(policy_refuses_variable(*entry));
}

static bool keeps_option(const char *option)
{
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(Recipe) recipe = recipe_new();
    g_auto(GStrv) unknown = NULL;
    strv_add(&recipe->configure.args, option);
    assert_true(policy_apply(recipe, profile, &unknown, NULL));
    return recipe->configure.args != NULL;
}

TEST(only_options_that_leave_the_trees_are_dropped)
{
    STRV_EACH (option, WORDS("-DTEST_SUITE_LIT={source}/lit.py", "-DOUT_DIR={build}/out",
                             "-DCMAKE_C_FLAGS=-O1 -I{source}/include", "-C{source}/cache.cmake"))
        assert_true(keeps_option(*option));
    STRV_EACH (option,
               WORDS("-DTEST_SUITE_LIT={source}/../lit.py", "-DA_DIR={source}/a;/opt/a",
                     "-DCMAKE_C_FLAGS=-I{source} -fplugin={source}/a.so", "-Ccache.cmake",
                     "-DCMAKE_C_COMPILER_LAUNCHER={source}/run", "--install-prefix={build}"))
        assert_false(keeps_option(*option));
}

/* The name ends as a program's does, but PCRE2 gives up on its first part. */
TEST(a_search_that_gives_up_lets_nothing_through)
{
    g_autoptr(GString) name = g_string_new("CMAKE_PROJECT_");
    for (int i = 0; i < 8000; i++)
        g_string_append(name, "INCLUDE");
    g_string_append(name, "\nA_EXECUTABLE");
    static const char pattern[] = "^CMAKE_PROJECT_.*INCLUDE.*$|EXECUTABLE$";
    assert_false(pattern_match(pattern, name->str, NULL));
    assert_true(pattern_may_match(pattern, name->str));
    assert_false(pattern_may_match(pattern, "CMAKE_BUILD_TYPE"));

    g_autofree char *option = g_strconcat("-D", name->str, "=true", NULL);
    assert_false(keeps_option(option));
}

TEST(a_lost_setting_matters_unless_it_is_a_location)
{
    STRV_EACH (name, WORDS("LD_PRELOAD", "GLIBC_TUNABLES", "ASAN_OPTIONS", "run_launcher",
                           "cxx_flags", "-DCMAKE_CXX_FLAGS", "-C"))
        assert_true(policy_loss_could_matter(*name));
    STRV_EACH (name, WORDS("CUDA_LIB_PATH", "pythonLocation", "VIRTUAL_ENV", "TBBROOT", "GH_TOKEN",
                           "OCL_ICD_FILENAMES", "level_zero_include", "-DTEST_SUITE_LIT",
                           "-DTEST_SUITE_LIT_FLAGS", "$HOME"))
        assert_false(policy_loss_could_matter(*name));
}

TEST(a_tree_that_a_replay_lacks_fills_nothing)
{
    const TreeRoots places = {.source = "/here/src"};
    g_autofree char *filled = placeholders_fill(places, "A={source}/a:{source}/b:{build}/c");
    assert_text(filled, "A=/here/src/a:/here/src/b:{build}/c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_inside_cis_trees_are_placed),
        cmocka_unit_test(only_variables_that_leave_the_trees_are_refused),
        cmocka_unit_test(only_options_that_leave_the_trees_are_dropped),
        cmocka_unit_test(a_search_that_gives_up_lets_nothing_through),
        cmocka_unit_test(a_lost_setting_matters_unless_it_is_a_location),
        cmocka_unit_test(a_tree_that_a_replay_lacks_fills_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
