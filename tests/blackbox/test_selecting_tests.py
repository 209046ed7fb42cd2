"""--test takes a name as people write it, and a mistyped one costs no build."""

import pytest
import yaml

from harness.projects import BUILD, CONFIGURE, HEAD, UNIT
from harness.user import step_logs

CASES = {
    "Queue.Flush/UR_BACKEND_OPENCL__Intel_R__OpenCL_ID0": "FAILED",
    "Queue.Flush/UR_BACKEND_OPENCL__Portable_Computing_Language_ID1": "FAILED",
    "Sizes/Queue.Fill/2": "FAILED",
    "Typed/1.Copy": "FAILED",
    "Pool.Grow": "FAILED",
    "Pool.Shrink": "OK",
}
FLUSH_0, FLUSH_1, FILL, COPY, GROW, SHRINK = CASES
TWO_TESTS = {
    "CMakeLists.txt": HEAD
    + "foreach(name queue context)\n"
    "  add_test(NAME ${name}-adapter COMMAND sh ${CMAKE_SOURCE_DIR}/${name}.sh)\nendforeach()\n"
    "add_test(NAME usm-adapter COMMAND true)\n",
    "queue.sh": "echo FAIL: order; exit 1",
    "context.sh": "true",
}


def chosen(user, name):
    return yaml.safe_load(user.run("recipe", "job.log", "--test", name).out)["failures"]


@pytest.mark.parametrize(
    "name, cases",
    [
        ("Queue.Flush", [FLUSH_0, FLUSH_1]),
        ("Queue.Fill", [FILL]),
        ("Typed.Copy", [COPY]),
        ("Pool.*", [GROW]),
        ("*Portable*", [FLUSH_1]),
        ("Pool.Grow:Typed.*", [COPY, GROW]),
        ("Queue.*-*.Flush", [FILL]),
        ("Pool.Sh*", [SHRINK]),
        ("Absent.*", ["Absent.*"]),
    ],
)
def test_a_filter_takes_the_cases_that_googletest_would(user, name, cases):
    lines = (f"[ RUN      ] {case}\n[ {end:^8} ] {case} (0 ms)\n" for case, end in CASES.items())
    user.write("job.log", "".join(lines).replace("   OK   ", "      OK"))
    assert [failure["test_case"] for failure in chosen(user, name)] == cases


def test_a_case_under_lit_is_known_without_its_binary(user):
    shard = "SYCL-Unit :: queue/./QueueTests"
    user.write("job.log", f"FAIL: {shard}/3/9 (1 of 2)\n")
    (named,) = chosen(user, "Queue.Flush")
    assert (named["test"], named["test_case"]) == (f"{shard}/3/9", "Queue.Flush")

    user.write("job.log", f"Failed Tests (2):\n  {shard}/Queue/Flush\n  {shard}/Queue/Fill\n")
    assert [failure["test"] for failure in chosen(user, "*.Fill")] == [f"{shard}/Queue/Fill"]
    (other,) = chosen(user, "Queue.Wait")
    assert (other["program"], other["test_case"]) == ("QueueTests", "Queue.Wait")


def test_a_case_is_known_by_the_short_name_that_reports_print(user):
    start, device = "SYCL-Unit :: queue/./QueueTests/Queue", "UR_BACKEND_OPENCL__CPU_ID0ID_"
    cases = f"Fill/{device}__Big", f"Fill/{device}__Small", "Fills"
    names = [f"{start}/{case}" for case in cases]
    user.write("job.log", "Failed Tests (3):\n" + "".join(f"  {name}\n" for name in names))
    for short, wanted in (("Queue/Fill/Small", names[1:2]), ("Fill", names[:2])):
        assert [failure["test"] for failure in chosen(user, short)] == wanted


def test_a_case_that_ci_did_not_run_needs_no_parameter(user, project):
    cases = """
using Sizes = testing::TestWithParam<int>;
TEST_P(Sizes, Fit) { ASSERT_LT(GetParam(), 2); }
TEST_P(Sizes, Exist) {}
INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Range(0, 3));
"""
    files = UNIT | {"unit_test.cpp": UNIT["unit_test.cpp"] + cases}
    tests = "build/unit_test --gtest_filter=Data.* --data src/data.txt"
    job = project(files, steps=(CONFIGURE, BUILD, tests))
    user.run(*job, "--test", "Sizes.Exist", status=0)
    (test,) = user.json(*job, "--test", "Sizes.F*", status=1)["tests"]
    assert test["observed"]["test_case"] == "Small/Sizes.Fit/2"


def test_a_named_test_is_known_by_its_end_and_by_what_it_did_in_ci(user, project):
    command = project(TWO_TESTS, {"context.sh": "exit 1"})
    error = user.json(*command, "--test", "adapter", status=2)["error"]["message"]
    assert "'queue-adapter'" in error and "'context-adapter'" in error

    absent = user.json(*command, "--test", "contxt-adapter", status=4)
    assert "not found" in absent["reason"] and not step_logs(absent, "build")

    user.run(*command, "--test", "context-adapter", status=0)
    broken = user.json(*command, "--test", "context-adapter", "--rev", "changed", status=3)
    assert broken["reason"] == "it passed in CI, and fails here"


def test_the_end_of_a_lit_tests_name_is_written_out(user):
    user.write("job.log", "PASS: SYCL :: USM/fill.cpp (1 of 2)\nFAIL: SYCL :: a.cpp (2 of 2)\n")
    (test,) = yaml.safe_load(user.run("recipe", "job.log", "--test", "fill.cpp").out)["failures"]
    assert test == {"test": "SYCL :: USM/fill.cpp", "suite": "e2e", "in_ci": "passed"}


def test_a_case_is_known_without_the_device_in_its_name(user):
    case = "Context.Create/Oclgrind___Oclgrind_Simulator_"
    passed = f"[ RUN      ] {case}\n[       OK ] {case} (0 ms)\n"
    user.write("job.log", f"{passed}[ RUN      ] A.B\n[  FAILED  ] A.B (0 ms)\n")
    recipe = yaml.safe_load(user.run("recipe", "job.log", "--test", "Context.Create").out)
    assert [(test["test"], test["in_ci"]) for test in recipe["failures"]] == [(case, "passed")]


def test_a_mistyped_lit_test_costs_no_download_or_build(user):
    result = user.json("replay", user.recipe("range.cpp"), "--test", "hang.cpp", status=4)
    assert "did you mean --test Basic/hang.cpp?" in result["reason"]
    assert not (user.cache / "toolchains").exists()


def test_a_mistyped_googletest_case_costs_no_build(user, project):
    steps = (CONFIGURE, f"{BUILD} --target unit_test", "build/unit_test --data src/data.txt")
    result = user.json(*project(UNIT, steps=steps), "--test", "Data.IsGod", status=4)
    assert "not found" in result["reason"] and not step_logs(result, "build")
