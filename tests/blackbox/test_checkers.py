"""--check: the leak checkers and valgrind."""

from harness.world import STATIC_LOADER

FLAKY = {"test": "flaky", "tries": 60}


def test_the_leak_check_names_the_handle_or_says_it_did_not_work(user):
    recipe = user.recipe("range.cpp")
    user.run("replay", recipe, "--test", "Leaks/unchecked.cpp", status=0)
    result = user.json(
        "replay", recipe, "--test", "Leaks/unchecked.cpp", "--check", "leaks", status=1
    )
    assert result["tests"][0]["observed"]["signature"] == "leak: Sampler"
    result = user.json(
        "replay", recipe, "--test", "Basic/overrun.cpp", "--check", "leaks", status=4
    )
    assert "did not take effect" in result["reason"]


def test_the_leak_check_finds_a_static_loaders_layer_and_keeps_the_users_layers(user, world):
    options = ("--test", "Leaks/unchecked.cpp", "--check", "leaks")
    options += ("--toolchain", world.build(options=STATIC_LOADER) / "toolchain")
    options += ("--env", "UR_ENABLE_LAYERS=UR_LAYER_TRACING")
    result = user.json("replay", user.recipe("range.cpp"), *options, status=1)
    output = result["tests"][0]["output"]
    assert "Retained 1 reference(s)" in output and "---> urLoaderTearDown" in output
    assert "does not apply" not in " ".join(result["notes"])


def test_valgrind_finds_what_a_passing_test_hides(user):
    recipe = user.recipe(**FLAKY)
    result = user.json(
        "replay", recipe, "--test", "Basic/overrun.cpp", "--check", "valgrind", status=1
    )
    assert "Invalid write" in result["tests"][0]["observed"]["signature"]
    assert (
        "the valgrind check took effect"
        in user.json("replay", recipe, "--check", "valgrind", "--env", "SYCL_LOSE_RACE=0")["notes"]
    )
