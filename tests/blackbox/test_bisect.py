"""`bisect`, on planted faults."""

import signal

import yaml
from test_toolchains import tarball

RANGE = "range.cpp"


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
    found = user.json("bisect", user.recipe(RANGE), "--nightlies")
    assert found["first_bad"] == world.sha("culprit")
    commits = {
        step["candidate"] for step in found["steps"] if not step["candidate"].startswith("nightly")
    }
    assert commits == {world.sha(tag) for tag in ("mended", "before-culprit", "culprit")}
