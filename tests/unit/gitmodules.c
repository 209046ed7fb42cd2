/* What a stranger's .gitmodules can and cannot choose. */
#include "check.h"

#include "source/submodules.h"

TEST(only_the_configured_server_is_reached)
{
    static const struct {
        const char *url, *repository;
    } cases[] = {
        {"https://github.com/catchorg/Catch2.git", "catchorg/Catch2"},
        {"https://github.com/KhronosGroup/OpenCL-Headers/", "KhronosGroup/OpenCL-Headers"},
        {"git@github.com:a/b.js.git", "a/b.js"},
        {"ssh://git@github.com/a/b", "a/b"},
        {"../sibling.git", "intel/sibling"},
        {"../../other/cousin", "other/cousin"},
        {"./below", NULL},
        {"../..", NULL},
        {"https://github.com.example.invalid/a/b", NULL},
        {"https://github.com@example.invalid/a/b", NULL},
        {"https://github.com/a/../b", NULL},
        {"https://github.com/a/b?c", NULL},
        {"https://github.com/a/b\n", NULL},
        {"--upload-pack=touch/made", NULL},
        {"ext::sh -c a/b", NULL},
        {"file:///a/b", NULL},
        {"/a/b", NULL},
        {"a/b", NULL},
        {NULL, NULL},
    };
    EACH_CASE (row, cases) {
        g_autofree char *name = gitmodules_repository(row->url, "intel/llvm", "https://github.com");
        assert_text(name, row->repository);
    }
    assert_null(gitmodules_repository("../sibling", NULL, "https://github.com"));
}

TEST(a_name_cannot_leave_its_directory)
{
    STRV_EACH (name, WORDS("a", "vendor/a.b", ".hidden", "a..b/.github"))
        assert_true(gitmodules_stays_inside(*name));
    STRV_EACH (name, WORDS("", "..", "../a", "a/../..", "/a", "a/.GIT/hooks"))
        assert_false(gitmodules_stays_inside(*name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_configured_server_is_reached),
        cmocka_unit_test(a_name_cannot_leave_its_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
