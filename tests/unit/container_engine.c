/* The options for container engines, users and machines that the black-box tests cannot have. */
#include "check.h"

#include "exec/engine.h"

TEST(a_gpus_group_reaches_the_container_as_the_engine_allows)
{
    static const struct {
        Engine engine;
        bool keeps_groups, adds_number, loses_groups;
    } cases[] = {
        {{.is_podman = true, .has_crun = true, .user = 1000}, .keeps_groups = true},
        {{.is_podman = true, .user = 1000}, .loses_groups = true},
        {{.is_podman = true, .has_crun = true}, .adds_number = true},
        {{.has_crun = true, .user = 1000}, .adds_number = true},
    };
    EACH_CASE (row, cases) {
        g_auto(GStrv) options = engine_options(&row->engine, WORDS("/dev/null"));
        assert_true(strv_has(options, "--device=/dev/null"));
        assert_int_equal(strv_has(options, "--group-add=keep-groups"), row->keeps_groups);
        assert_int_equal(strv_has(options, "--runtime=crun"), row->keeps_groups);
        assert_int_equal(strv_has(options, "--group-add=0"), row->adds_number);
        assert_int_equal(strv_has(options, "--http-proxy=false"), row->engine.is_podman);
        assert_int_equal(engine_loses_groups(&row->engine), row->loses_groups);
    }
}

TEST(nvidia_gpus_are_passed_in_each_engines_words)
{
    g_auto(GStrv) docker = engine_options(&(Engine){.has_nvidia_gpus = true}, NULL);
    assert_true(strv_has(docker, "--gpus=all"));
    g_auto(GStrv) podman =
        engine_options(&(Engine){.is_podman = true, .has_nvidia_gpus = true}, NULL);
    assert_true(strv_has(podman, "--device=nvidia.com/gpu=all"));
    g_auto(GStrv) without = engine_options(&(Engine){0}, NULL);
    assert_false(strv_has(without, "--gpus=all"));
}

TEST(only_our_own_directories_are_relabelled)
{
    g_auto(GStrv) options = NULL;
    engine_add_volume(&options, "/cache/a", SHARE_WRITABLE, true);
    engine_add_volume(&options, "/cache/b", SHARE_READ_ONLY, true);
    engine_add_volume(&options, "/opt/kit", SHARE_READ_ONLY, false);
    g_autofree char *all = strv_join(" ", options);
    assert_text(all, "--volume=/cache/a:/cache/a:rw,z --volume=/cache/b:/cache/b:ro,z "
                     "--security-opt=label=disable --volume=/opt/kit:/opt/kit:ro");
}

TEST(an_exit_status_is_told_from_a_signal_by_the_shells_remark)
{
    assert_int_equal(engine_true_status(134, "outlived\n"), 134);
    assert_int_equal(engine_true_status(134, "Aborted\noutlived\n"), -6);
    assert_int_equal(engine_true_status(153, "File size limit exceeded\noutlived\n"), -25);
    assert_int_equal(engine_true_status(137, ""), -9);
    assert_int_equal(engine_true_status(141, "outlived\n"), -13);
    assert_int_equal(engine_true_status(255, NULL), 255);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpus_group_reaches_the_container_as_the_engine_allows),
        cmocka_unit_test(nvidia_gpus_are_passed_in_each_engines_words),
        cmocka_unit_test(only_our_own_directories_are_relabelled),
        cmocka_unit_test(an_exit_status_is_told_from_a_signal_by_the_shells_remark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
