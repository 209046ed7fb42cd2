"""Where the cache may be, and what pruning spares."""

import os
import subprocess
import time


def test_the_cache_is_pruned_but_not_under_a_run(user):
    recipe = user.recipe("range.cpp")
    shell = user.start("shell", recipe, stdin=subprocess.PIPE)
    assert "range.cpp" in shell.stdout.readline()
    entries = user.json("cache")["entries"]
    assert {entry["kind"] for entry in entries if entry["in_use"]} == {
        "tests",
        "toolchains",
        "probes",
        "repositories",
    }
    assert [entry["kind"] for entry in user.json("cache", "prune", "--all")["removed"]] == ["logs"]
    user.finish(shell, 0)
    assert user.json("cache", "prune")["removed"] == []
    assert (
        "freed" in user.run("cache", "prune", "--all").out
        and user.json("cache", "list")["entries"] == []
    )
    user.run("replay", recipe, status=1)


def test_a_relative_cache_works_and_one_with_a_space_is_refused_by_name(user, home):
    recipe = user.recipe("range.cpp")
    places = {"XDG_CACHE_HOME": "near/../cache", "XDG_STATE_HOME": "my state"}
    result = user.json("replay", recipe, "--repeat", "2", env=places, status=1)
    assert result["directory"].startswith(f"{home}/my state/") and result["match"] == "signature"
    (home / "my cache").mkdir()
    (home / "linked").symlink_to("my cache")
    for name in ("my cache", "linked"):
        reason = user.json("replay", recipe, env={"XDG_CACHE_HOME": name}, status=4)["reason"]
        assert f"{home}/my cache" in reason and "XDG_CACHE_HOME" in reason


def test_old_results_are_pruned_and_recent_ones_never(user):
    for name, days in (("old", 20), ("recent", 3)):
        user.write(f"{user.results}/{name}/result.json", "{}")
        os.utime(user.results / name, (time.time() - days * 86400,) * 2)
    assert [entry["kind"] for entry in user.json("cache", "prune", "--all")["removed"]] == [
        "results"
    ]
    assert [path.name for path in user.results.iterdir()] == ["recent"]
    user.run("cache", "prune", "--older-than", "2")
    assert not list(user.results.iterdir())
