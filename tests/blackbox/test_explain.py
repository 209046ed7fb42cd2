"""`explain`, on planted faults."""

import re

import yaml

from harness.projects import BUILD, CONFIGURE, CTEST
from harness.world import IRIS, UHD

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


def test_explain_halves_the_options_and_starts_with_what_a_green_job_lacked(user, project):
    options = [f"-DO{n}=ON" for n in range(16)]
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
        "enable_testing()\nadd_test(NAME t COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh x${O4}${O11})\n",
        "t.sh": '[ $1 != xONON ] || { echo "error: wrong sum"; exit 1; }\n',
    }
    project(files, steps=(" ".join([CONFIGURE, *options]), BUILD, CTEST))
    red = (user.home / "job.log").read_text()
    green = red.replace(" -DO4=ON", "").split("1/1 Test")[0]
    green += "1/1 Test #1: t ...   Passed  0.01 sec\n"
    user.github.add_job("green", user.write("green.log", green), "success")
    url = user.github.add_job("red", user.home / "job.log")
    done = user.run("explain", url, "--source", "clone", "--repeat", "3", "-y", "--json")
    needed = {value for _, value in pairs(yaml.safe_load(done.out)["needed"])}
    trials = re.findall("trying without (.*)", done.err)
    assert needed == {"-DO4=ON", "-DO11=ON"} and trials[0] == "-DO4=ON" and len(trials) <= 7
    assert "to go, " in trials[-1]
