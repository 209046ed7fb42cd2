"""A report of several tests gives each its own rows, so that none hides another."""

import re
from xml.etree import ElementTree

from blackbox.results import cell, save

GEN12, FAILS, PASSES = "level_zero gpu intel_gpu_tgllp", (3, 3), (0, 3)


def test_one_failing_test_does_not_hide_another_that_passes(user):
    a, b = "SYCL :: a.cpp", "SYCL :: b.cpp"
    matrix = save(
        user, cell(GEN12, {a: FAILS, b: PASSES}), cell("opencl cpu", {a: PASSES, b: FAILS})
    )
    expected = [
        (a, "level_zero", "REPRODUCED"),
        (a, "opencl", "NOT REPRODUCED"),
        (b, "level_zero", "NOT REPRODUCED"),
        (b, "opencl", "REPRODUCED"),
    ]
    for options in ((), ("--markdown", "-")):
        out = user.run("compare", matrix, *options).out
        assert re.findall(r"(SYCL :: \S+\.cpp)\W+(\w+):.*?((?:NOT )?REPRODUCED)", out) == expected
        assert f"{a}: Fails on every level" in out
    page = user.run("compare", matrix, "--html", "-").out
    rows = re.findall(r'<tr><th scope="row">(SYCL.*?)</th>(.*)', page)
    assert [(test, re.findall(r'cell (\S+)" href="#(\S+)"', row)) for test, row in rows] == [
        (a, [("reproduced", "cell-1"), ("not-reproduced", "cell-2")]),
        (b, [("not-reproduced", "cell-1"), ("reproduced", "cell-2")]),
    ]
    cases = ElementTree.fromstring(user.run("compare", matrix, "--junit", "-").out).iter("testcase")
    assert [case.get("name") for case in cases if case.find("failure") is not None] == [a, b]


def test_of_many_tests_those_that_did_the_same_share_their_rows(user):
    tests = {f"SYCL :: t{number}.cpp": FAILS for number in range(60)}
    matrix = save(user, cell(GEN12, tests), cell("opencl cpu", tests | {"SYCL :: t50.cpp": PASSES}))
    out = user.run("compare", matrix).out
    assert "t50.cpp" in out and "t49.cpp" not in out and "t7.cpp and 51 more" in out
