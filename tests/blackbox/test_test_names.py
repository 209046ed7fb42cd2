"""--test takes a googletest case as people write it."""

import pytest
import yaml

from harness.projects import BUILD, CONFIGURE, UNIT

CASES = {
    "Queue.Flush/UR_BACKEND_OPENCL__Intel_R__OpenCL_ID0": "FAILED",
    "Queue.Flush/UR_BACKEND_OPENCL__Portable_Computing_Language_ID1": "FAILED",
    "Sizes/Queue.Fill/2": "FAILED",
    "Typed/1.Copy": "FAILED",
    "Pool.Grow": "FAILED",
    "Pool.Shrink": "OK",
}
FLUSH_0, FLUSH_1, FILL, COPY, GROW, SHRINK = CASES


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
