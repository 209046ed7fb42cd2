/* Which addresses are GitHub's, and what they name. */
#include "check.h"
#include "fetch/link.h"

TEST(only_our_server_is_github)
{
    const struct {
        const char *url;
        LinkKind kind;
        const char *id;
    } cases[] = {
        {"https://hub.invalid/intel/llvm/actions/runs/1/job/75609410605#step:1:2", LINK_JOB,
         "75609410605"},
        {"https://hub.invalid/intel/llvm/actions/runs/5/jobs/2", LINK_RUN, "5"},
        {"https://hub.invalid.other.invalid/intel/llvm/actions/runs/5", LINK_PLAIN, NULL},
    };
    EACH_CASE (row, cases) {
        g_autoptr(Link) link =
            link_parse(row->url, "https://hub.invalid", "https://api.hub.invalid");
        assert_int_equal(link->kind, row->kind);
        assert_text(link->id, row->id);
    }
    assert_null(link_parse("job.log", "https://hub.invalid", "https://api.hub.invalid"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_our_server_is_github),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
