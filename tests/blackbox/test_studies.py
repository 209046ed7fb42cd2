"""explain and bisect, on planted faults."""

import signal

import yaml

from harness.world import IRIS, UHD

from test_toolchains import tarball

RANGE = "range.cpp"


def pairs(factors):
    return [(factor["factor"], factor["value"]) for factor in factors]


def test_explain_finds_two_factors_among_many(user):
    recipe = user.recipe(RANGE, params=("--param", "extra_environment=SYCL_UR_TRACE=0"))
    done = user.run("explain", recipe, "-o", "reduced.yaml", "--json")
    found = yaml.safe_load(done.out)
    assert pairs(found["needed"]) == [("compiler", "clang"), ("option", "--no-assertions")]
    assert len(found["not_needed"]) >= 6 and found["not_needed"][0]["factor"] == "env.SYCL_UR_TRACE"
    assert (
        found["finding"].startswith("Needs clang and --no-assertions; ")
        and "expected cost" in done.err
    )
    reduced = yaml.safe_load((user.home / "reduced.yaml").read_text())
    assert (
        reduced["configure"]["args"] == ["--build-type=Release", "--no-assertions"]
        and "environment" not in reduced
    )
    user.run("replay", "reduced.yaml", status=1)


def test_explain_obeys_its_budget(user):
    found = user.json("explain", user.recipe(RANGE), "--budget", "0.1s")
    assert not found["needed"] and not found["not_needed"] and not (user.cache / "builds").exists()
    assert "the budget ran out" in {factor["reason"] for factor in found["undecided"]}


def bare(recipe):
    recipe.update(configure={"tool": "configure.py"}, compiler={})


def test_explain_brings_out_a_failure_that_hides(user, world):
    recipe = user.recipe(
        "cached", params=("--param", "extra_environment=SYCL_CACHE_PERSISTENT=1"), tries=2
    )
    kit = ("--toolchain", world.build() / "toolchain")
    found = user.json("explain", user.edit(recipe, bare), *kit, "--repeat", "1")
    assert pairs(found["needed"]) == [("env.SYCL_CACHE_PERSISTENT", "1"), ("kernel-cache", "warm")]


def test_a_source_build_that_never_fails_blames_nothing(user, world):
    """CI's toolchain has the fault, but it needs a compiler that this recipe does not name."""
    recipe = user.edit(user.recipe(RANGE), bare)
    user.edit(recipe, lambda r: r["configure"].update(args=["--shared-libs"]))
    given = (recipe, "--toolchain", world.build() / "toolchain", "--repeat", "2")
    found = user.json("bisect", *given, "--good", "culprit", status=4)
    assert found["first_bad"] is None and "when built here" in found["reason"]
    assert (
        user.json("replay", *given, "--baseline", status=1)["baseline"]["finding"] == "inconclusive"
    )
    found = user.json("explain", *given, status=None)
    assert not found["needed"] and ("option", "--shared-libs") in pairs(found["undecided"])
    matrix = user.json("matrix", *given, "--vary", "rev=culprit,broken", "--yes")
    assert "the unchanged tree passes here too" in matrix["cells"][0]["reason"]
    patched = user.json("replay", *given, "--rev", "fixed", "--baseline=broken", "-y", status=4)
    assert "on neither commit" in patched["baseline"]["reason"]


def test_explain_ranks_what_still_differs(user, world):
    found = user.json(
        "explain", user.recipe("iris_only"), "--repeat", "3", env=world.level_zero(UHD), status=4
    )
    assert [row["factor"] for row in found["remaining"]] == ["device", "image"]
    tried = {name for name, _ in pairs(found["tried"])}
    of_devices = {"kernel-cache", "env.UR_LOADER_USE_LEVEL_ZERO_V2", "device"}
    assert tried - {"cores"} == {"repeat", "heap", "stress", "load"} | of_devices


def test_explain_finds_that_the_device_matters(user, world):
    recipe = user.edit(user.recipe("iris_only"), bare)
    out = user.run(
        "explain",
        recipe,
        "--toolchain",
        world.build() / "toolchain",
        env=world.level_zero(IRIS, UHD),
    ).out
    assert out.startswith("Needs device level_zero:gpu Iris Xe Graphics (tgllp).")


def test_bisect_passes_another_failure_and_a_broken_build_and_resumes(user, world):
    command = ("bisect", user.recipe(RANGE), "--good", "good")
    first = user.start(*command)
    while ": good" not in first.stderr.readline():
        assert first.poll() is None
    first.send_signal(signal.SIGINT)
    user.finish(first, 130)
    done = user.run(*command, "--json")
    found = yaml.safe_load(done.out)
    assert found["first_bad"] == world.sha("culprit") and "culprit" in found["subject"]
    assert {step["candidate"] for step in found["steps"] if step["mark"] == "skip"} == {
        world.sha("other-failure"),
        world.sha("unbuildable"),
    }
    assert "resuming" in done.err and f"trying {world.sha('broken')}" not in done.err


def test_bisect_reports_the_range_that_skips_hide(user, world):
    user.run("recipe", user.failed_job(), "-o", "recipe.yaml")
    recipe = user.edit(
        user.home / "recipe.yaml",
        lambda r: r.update(failures=[{"test": "SYCL :: Basic/range.cpp"}]),
    )
    kits = [world.build(tag) / "toolchain" for tag in ("fixed", "broken")]
    (user.home / "empty").mkdir()
    found = user.json("bisect", recipe, "--toolchains", f"{kits[0]},empty,{kits[1]}", status=4)
    assert found["first_bad"] is None and found["range"] == ["empty", str(kits[1])]
    assert found["held"]["signature"] == "assertion: sycl::range_of(8).last == 8"


def test_bisect_checks_both_ends(user, world):
    recipe = user.recipe(RANGE)
    source = ("--source", world.clone)
    assert (
        "good end fails" in user.run("bisect", recipe, *source, "--good", "culprit", status=4).out
    )
    assert (
        "does not reproduce"
        in user.run(
            "bisect",
            recipe,
            *source,
            "--good",
            "good",
            "--bad",
            "mended",
            "--repeat",
            "3",
            status=4,
        ).out
    )
    assert (
        "first-parent ancestor"
        in user.run("bisect", recipe, *source, "--good", "fixed", status=2).err
    )


def test_bisect_narrows_with_nightlies_first(user, world):
    for day, tag, built in (
        (2, "good", "fixed"),
        (7, "mended", "fixed"),
        (9, "culprit", "broken"),
        (11, "broken", "broken"),
    ):
        user.github.add_nightly(
            f"2025-03-{day:02}", world.sha(tag), tarball(world.build(built) / "toolchain")
        )
    found = user.json("bisect", user.recipe(RANGE), "--good", "good", "--nightlies")
    assert found["first_bad"] == world.sha("culprit")
    commits = {
        step["candidate"] for step in found["steps"] if not step["candidate"].startswith("nightly")
    }
    assert commits == {world.sha(tag) for tag in ("mended", "before-culprit", "culprit")}
