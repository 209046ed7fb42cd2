"""A failure that needs more of CI's command than the test alone is climbed to, and fixed there."""

import pytest
import yaml

from harness import projects
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT
from harness.user import step_logs

VICTIM = "test ! -e held || { echo 'FAIL: the device is taken'; exit 1; }\n"
COMMENT = {"README": "nothing that a test reads\n"}


def scripts_project(scripts, more=""):
    lists = HEAD + "".join(
        f"add_test(NAME {name} COMMAND sh ${{CMAKE_SOURCE_DIR}}/{name}.sh)\n" for name in scripts
    )
    return {"CMakeLists.txt": lists + more} | {f"{name}.sh": text for name, text in scripts.items()}


def cases_project(cases, more=""):
    return {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nenable_testing()\n"
        "add_executable(unit_test t.cpp state.cpp)\n"
        "target_link_libraries(unit_test gtest gtest_main)\n" + more,
        "t.cpp": "#include <gtest/gtest.h>\n#include <cstdlib>\n"
        "extern int cached;\nvoid fill();\n" + cases,
        "state.cpp": "int cached;\nvoid fill() { cached = 1; }\n",
    }


ORDERED = "TEST(Cache, Fills) { fill(); }\nTEST(Queue, Starts) { ASSERT_EQ(cached, 0); }\n"


def test_a_case_that_needs_its_binary_is_reproduced_and_fixed_with_it(user, project):
    fix = {"state.cpp": "int cached;\nvoid fill() {}\n"}
    job = project(cases_project(ORDERED), fix, steps=(CONFIGURE, BUILD, "build/unit_test"))
    user.run(*job, "--rung", "test", status=0)
    result = user.json(*job, status=1)
    assert result["rung"] == "binary"
    assert "--rung=binary" in yaml.safe_load(result["recipe_as_run"])["overrides"]

    user.write("clone/state.cpp", "// only a comment\nint cached;\nvoid fill() { cached = 1; }\n")
    user.run(*job, "--working-tree", status=1)
    assert user.json(*job, "--rev", "changed", status=0)["rung"] == "binary"


def test_a_change_is_tried_on_the_rung_that_the_unchanged_tree_needs(user, project):
    job = project(cases_project(ORDERED), COMMENT, steps=(CONFIGURE, BUILD, "build/unit_test"))
    assert user.json(*job, "--rev", "changed", status=1)["rung"] == "binary"


def test_a_binary_keeps_cis_filter_and_shuffle(user, project):
    cases = "TEST(Queue, Starts) { ASSERT_EQ(cached, 0); }\nTEST(Cache, Fills) { fill(); }\n"
    cases += "TEST(Broken, Dies) { abort(); }\n"
    run = "build/unit_test --gtest_filter=-Broken.* --gtest_shuffle --gtest_random_seed="
    job = project(cases_project(cases), steps=(CONFIGURE, BUILD, f"{run}1 --gtest_repeat=20"))
    user.run("recipe", job[1], "-o", "recipe.yaml")
    user.edit(user.home / "recipe.yaml", lambda r: r["failures"][0].pop("arguments"))
    assert user.json("replay", "recipe.yaml", *job[2:], status=1)["rung"] == "binary"


def test_a_case_under_lit_runs_with_its_own_shard(user, project):
    """With two shards, the case between the two would have cleared the state."""
    cases = ORDERED.replace("TEST(Queue", "TEST(Cache, Clears) { cached = 0; }\nTEST(Queue")
    config = "import lit.formats, lit.util\nlit.util.usable_core_count = lambda: 2\n"
    config += 'config.name, config.test_format = "U", lit.formats.GoogleTest(".", "_test")\n'
    config += 'config.test_source_root = config.test_exec_root = "${CMAKE_BINARY_DIR}"\n'
    files = cases_project(cases, "configure_file(lit.in lit.site.cfg.py)\n") | {"lit.in": config}
    job = project(files, steps=(CONFIGURE, BUILD, f"{RUN_LIT} -j1 build"))
    assert user.json(*job, "--test", "Queue.Starts", status=1)["rung"] == "binary"


@pytest.mark.parametrize(
    "properties",
    [
        "victim PROPERTIES DEPENDS second)\nset_tests_properties(second PROPERTIES DEPENDS first",
        "victim PROPERTIES FIXTURES_REQUIRED f)\n"
        "set_tests_properties(second PROPERTIES FIXTURES_SETUP f DEPENDS first",
    ],
)
def test_a_ctest_test_runs_after_those_that_it_depends_on(user, project, properties):
    scripts = {"victim": VICTIM, "first": "touch half", "second": "mv half held", "other": "exit 0"}
    result = user.json(
        *project(scripts_project(scripts, f"set_tests_properties({properties})\n")), status=1
    )
    assert result["rung"] == "test" and "other" not in step_logs(result, "test")[0]


@pytest.mark.parametrize(
    "scripts, options",
    [
        ({"earlier": "touch held", "victim": VICTIM}, ""),
        ({"earlier": "touch held", "slow": "rm held", "victim": VICTIM}, "-E slow"),
        ({"victim": VICTIM + "touch held"}, "--repeat until-fail:2"),
    ],
)
def test_ctest_is_run_whole_with_cis_options(user, project, scripts, options):
    job = project(scripts_project(scripts), steps=(CONFIGURE, f"{CTEST} {options}"))
    assert user.json(*job, status=1)["rung"] == "target"


def test_lit_is_run_whole(user, project):
    files = {"CMakeLists.txt": HEAD, "suite/lit.cfg.py": LIT_CONFIG, "suite/victim.sh": VICTIM}
    files |= {"suite/a.t": "RUN: touch held\n", "suite/victim.t": "RUN: sh %S/victim.sh\n"}
    job = project(files, steps=(CONFIGURE, f"{RUN_LIT} -j1 src/suite"))
    result = user.json(*job, "--repeat", "2", status=1)
    assert (result["rung"], result["reproductions"]) == ("target", 2)


@pytest.mark.parametrize(
    "name, commands, generator",
    [
        ("check", "COMMAND sh ${CMAKE_SOURCE_DIR}/prepare.sh COMMAND ctest", "Ninja"),
        ("check-all", "COMMAND ${CMAKE_COMMAND} -E env MODE=slow ctest", "'Unix Makefiles'"),
        ("verify", "COMMAND sh ${CMAKE_SOURCE_DIR}/prepare.sh COMMAND ctest", "Ninja"),
    ],
)
def test_a_check_targets_own_commands_are_replayed(user, project, name, commands, generator):
    victim = 'test -z "$MODE" || . ${0%/*}/prepare.sh\n' + VICTIM
    target = f"add_custom_target({name} {commands} --output-on-failure)\n"
    files = scripts_project({"victim": victim}, target) | {"prepare.sh": "touch held\n"}
    steps = (f"{CONFIGURE} -G{generator}", f"{BUILD} --target {name}")
    job = project(files, {"prepare.sh": ":\n"}, steps=steps)
    assert "of its own" in user.json(*job, "--rung", "test", status=4)["reason"]
    assert user.json(*job, status=1)["rung"] == "target"
    assert user.json(*job, "--rev", "changed", status=0)["rung"] == "target"


def test_a_case_that_cannot_pass_without_its_targets_variable(user, project):
    cases = 'TEST(Queue, Starts) { ASSERT_TRUE(getenv("DATA")); fill(); ASSERT_EQ(cached, 0); }\n'
    target = "add_custom_target(run_tests ${CMAKE_COMMAND} -E env DATA=1 $<TARGET_FILE:unit_test>"
    files = cases_project(cases, target + " DEPENDS unit_test)\n")
    steps = (f"{CONFIGURE} -G'Unix Makefiles'", "make -C build run_tests")
    job = project(files, {"state.cpp": "int cached;\nvoid fill() {}\n"}, steps=steps)
    assert user.json(*job, status=1)["rung"] == "target"
    user.run(*job, "--rev", "changed", status=0)


def test_a_costly_rung_is_offered_and_a_pass_on_every_rung_stands(user, project):
    outage = user.write("outage", "")
    job = project(scripts_project({"earlier": ":", "victim": VICTIM.replace("held", str(outage))}))
    outage.unlink()
    result = user.json(*job, status=0)
    assert "with all that CI ran in that step, the verdict is not-reproduced" in result["notes"]

    user.run("recipe", job[1], "-o", "recipe.yaml")
    user.edit(user.home / "recipe.yaml", lambda r: r["failures"][0].update(ci_run={"seconds": 900}))
    offer = user.json("replay", "recipe.yaml", *job[2:], status=0)["notes"][-1]
    assert offer.startswith("--rung target") and "15m" in offer.replace(" ", "")


CATCH2 = {
    "CMakeLists.txt": f"project(p CXX)\nenable_testing()\n{projects.FIND_CATCH2}"
    "add_executable(unit_test t.cpp main.cpp)\n"
    "add_test(NAME unit COMMAND unit_test draws)\n",
    "main.cpp": f"{projects.CATCH2_MAIN}"
    "int main(int count, char **words) {\n  Catch::Session session;\n"
    '  session.configData().rngSeed = getenv("CHANCE") ? 77 : 1;\n'
    "  return session.run(count, words);\n}\n",
    "t.cpp": f"{projects.WITH_CATCH2}static int cached;\n"
    'TEST_CASE("fills") { cached = 1; }\nTEST_CASE("starts") { REQUIRE(cached == 0); }\n'
    'TEST_CASE("draws") {\n'
    "  REQUIRE(Catch::getCurrentContext().getConfig()->rngSeed() != 77);\n}\n",
}


def test_catch2_gets_cis_seed_and_its_other_cases(user, project):
    """A variable that the log does not show stands for the chance that gave CI its seed."""
    steps = (CONFIGURE, BUILD, "build/unit_test", CTEST)
    job = project(CATCH2, steps=steps, machine={"CHANCE": "1"})
    for test, rung in (("draws", "test"), ("unit", "test"), ("starts", "binary")):
        assert user.json(*job, "--test", test, status=1)["rung"] == rung
