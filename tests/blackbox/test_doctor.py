"""What `doctor` finds before a replay would."""

NEEDS_SYCL = """version: 1
profile: cmake
source: {commit: main}
configure: {tool: cmake, args: ['-DUR_DPCXX={toolchain}/bin/clang++']}
failures: [{test: t, runner: ctest}]
"""


def checks(user, *arguments, **options):
    return {check["name"]: check for check in user.json("doctor", *arguments, **options)["checks"]}


def test_a_missing_sycl_compiler_is_a_problem(user, world):
    recipe = user.write("needs.yaml", NEEDS_SYCL)
    missing = checks(user, recipe, status=4)["SYCL compiler"]
    assert missing["status"] == "problem" and "--toolchain" in missing["remedy"]
    toolchain = world.build() / "toolchain"
    assert checks(user, recipe, "--toolchain", toolchain)["SYCL compiler"]["status"] == "ok"
    no_toolchain = checks(user, recipe, "--toolchain", ".", status=4)
    assert "no bin/clang++" in no_toolchain["devices"]["detail"]


def test_a_cache_that_cannot_be_written_is_a_problem(user):
    """Nothing can be made in /proc, even by root."""
    cache = checks(user, env={"XDG_CACHE_HOME": "/proc/cache"}, status=4)["cache"]
    assert cache["status"] == "problem" and "XDG_CACHE_HOME" in cache["remedy"]


def test_devices_lists_what_a_toolchain_sees(user, world):
    toolchain = world.build() / "toolchain"
    listing = user.json("devices", "--toolchain", toolchain, env=world.level_zero("9A49"))
    assert [device["selector"] for device in listing["devices"]] == ["level_zero:gpu", "opencl:cpu"]
    # The loader does not know the platform's name, so this came from sycl-ls.
    assert listing["devices"][0]["platform"] == "Intel(R) Level-Zero"
