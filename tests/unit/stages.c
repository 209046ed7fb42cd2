/* What the stages decide, as the script back end writes it down. Nothing is built or run. */
#include "check.h"

#include "base/files.h"
#include "base/yaml.h"
#include "replay/replay.h"

#include <unistd.h>

#define COMMIT "1111111111111111111111111111111111111111"

static const char recipe_text[] =
    "version: 1\n"
    "profile: intel-llvm\n"
    "image: ghcr.io/intel/llvm/ci:latest\n"
    "source: {repository: intel/llvm, commit: '" COMMIT "'}\n"
    "configure: {tool: configure.py, args: [--shared-libs]}\n"
    "device: {backend: level_zero, type: gpu}\n"
    "environment: {UR_L0_DEBUG: a b}\n"
    "failures:\n"
    "  - {test: 'SYCL :: Basic/range.cpp', runner: lit, kind: assertion}\n";

static char *plan_with(const Overrides *overrides)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Recipe) recipe =
        yaml_parse(&recipe_schema, recipe_text, strlen(recipe_text), "the recipe", &error);
    assert_non_null(recipe);
    char *plan = replay_plan(recipe, overrides, &error);
    g_assert_no_error(error);
    return plan;
}

static void assert_in_order(const char *plan, char *const *parts)
{
    const char *rest = plan;
    STRV_EACH (part, parts) {
        const char *found = strstr(rest, *part);
        if (found)
            rest = found + strlen(*part);
        else
            print_error("'%s' is missing or out of order in:\n%s", *part, plan);
        assert_non_null(found);
    }
}

TEST(the_stages_come_in_order_and_leave_no_file)
{
    g_autofree char *plan = plan_with(&(Overrides){0});
    assert_in_order(plan, WORDS("\n# source\n", "/intel/llvm.git", COMMIT, "\n# configure\n",
                                "configure.py", " --shared-libs", "\n# build\n", "sycl-toolchain",
                                "\n# configure-tests\n", "sycl/test-e2e", "\n# test\n",
                                "'UR_L0_DEBUG=a b'", "Basic/range.cpp"));
    assert_false(file_exists("cirepro-work"));
    assert_false(file_exists(g_get_user_cache_dir()));
}

TEST(the_source_follows_a_revision_and_a_clone)
{
    g_autofree char *from_server = plan_with(&(Overrides){.rev = "topic~2"});
    assert_in_order(from_server, WORDS("--depth=3", "/intel/llvm.git topic", "FETCH_HEAD~2"));
    assert_false(text_has(from_server, COMMIT));

    g_autofree char *from_clone = plan_with(&(Overrides){.source = "/my clone", .patch = "/fix"});
    assert_in_order(from_clone, WORDS("-C '/my clone' rev-parse", COMMIT, "checkout", "apply",
                                      "/fix", "\n# configure\n"));
}

TEST(the_build_follows_options_and_jobs)
{
    Overrides overrides = {
        .options = WORDS("--no-assertions"), .without = WORDS("--shared-libs"), .jobs = 7};
    g_autofree char *plan = plan_with(&overrides);
    assert_in_order(plan, WORDS("\n# configure\n", " --no-assertions", "\n# build\n", " -j7 "));
    const char *configure = strstr(plan, "\n# configure\n");
    assert_false(text_has(configure, " --shared-libs"));
}

TEST(a_variable_reaches_the_test_and_not_the_build)
{
    Overrides overrides = {.environment = WORDS("SYCL_MARK=1"), .unset = WORDS("UR_L0_DEBUG")};
    g_autofree char *plan = plan_with(&overrides);
    const char *test = strstr(plan, "\n# test\n");
    assert_true(text_has(test, "SYCL_MARK=1"));
    assert_false(text_has(test, "UR_L0_DEBUG"));

    g_autofree char *before = g_strndup(plan, (gsize)(test - plan));
    assert_false(text_has(strstr(before, "\n# configure\n"), "SYCL_MARK"));
}

TEST(a_container_takes_each_step_but_the_checkout)
{
    g_autofree char *plan = plan_with(&(Overrides){.container = true});
    assert_in_order(plan, WORDS("\n# source\ngit init"));
    STRV_EACH (step, WORDS("\n# configure\n", "\n# build\n", "\n# test\n")) {
        assert_true(text_has(plan, *step));
        g_autofree char *command = text_first_line(strstr(plan, *step) + strlen(*step));
        assert_in_order(command, WORDS(" run --rm ", " ghcr.io/intel/llvm/ci:latest "));
    }
}

/* The home is empty but for the profiles, which a program outside build/ would not find. */
static void move_into(const char *home)
{
    g_autofree char *configs = g_canonicalize_filename("configs", NULL);
    g_autofree char *link = path_join(home, "cirepro");
    g_autofree char *cache = path_join(home, "cache");
    if (symlink(configs, link) != 0 || chdir(home) != 0)
        g_error("cannot set up %s", home);
    g_setenv("XDG_CONFIG_HOME", home, TRUE);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    g_setenv("GITHUB_SERVER_URL", "http://127.0.0.1:9", TRUE);
    g_setenv("GITHUB_API_URL", "http://127.0.0.1:9", TRUE);
}

int main(void)
{
    g_autofree char *home = g_dir_make_tmp("cirepro-XXXXXX", NULL);
    move_into(home);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stages_come_in_order_and_leave_no_file),
        cmocka_unit_test(the_source_follows_a_revision_and_a_clone),
        cmocka_unit_test(the_build_follows_options_and_jobs),
        cmocka_unit_test(a_variable_reaches_the_test_and_not_the_build),
        cmocka_unit_test(a_container_takes_each_step_but_the_checkout),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    tree_remove(home, NULL);
    return failed;
}
