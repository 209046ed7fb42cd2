"""Reports lead with a total, group by cause, shorten names, and fit the terminal."""

import re
import subprocess

import pytest

from blackbox.past import e2e_log
from blackbox.results import cell, save
from harness.projects import CONFIGURE, HEAD, LIT_CONFIG, RUN_LIT, SCRIPT, SHORT

NARROW = {"COLUMNS": "80"}
BINARY = "Unified Runtime Conformance :: device//device-test"
GPU = (
    "UR_BACKEND_LEVEL_ZERO__Intel_R__oneAPI_Unified_Runtime_over_Level_Zero_V2__"
    "Intel_R__Data_Center_GPU_Max_1550_ID{}ID__a______b___________"
)
DOMAINS = [f"__UR_DEVICE_AFFINITY_DOMAIN_FLAG_{it}" for it in ("L1_CACHE", "L2_CACHE", "NUMA")]
ASSERTS = "echo \"t: /src/t.c:7: main: Assertion '{}' failed.\"; exit 1"


def equality(*lines):
    return "\n".join(["Expected equality of these values:", *lines])


def returned(call, code, expected="UR_RESULT_SUCCESS"):
    return equality(
        f"  uur::Result({expected})",
        f"    Which is: {expected}",
        f"  uur::Result({call})",
        f"    Which is: {code}",
    )


def failed_case(name, report, place="/src/urDevicePartition.cpp:89"):
    return f"[ RUN      ] {name}\n{place}: Failure\n{report}\n[  FAILED  ] {name} (1 ms)\n"


def together(user, *arguments, **options):
    return user.run(*arguments, stderr=subprocess.STDOUT, **options).out


@pytest.mark.parametrize(
    "report, words",
    [
        (equality("  count", "    Which is: 3", "  4"), "count is 3, not 4"),
        (equality("  0u", "    Which is: 0", "  size(a)", "    Which is: 2"), "size(a) returned 2"),
        (
            equality("  size(a)", "    Which is: 1", "  size(b)", "    Which is: 2"),
            "size(a) returned 1, but size(b) returned 2",
        ),
        (
            returned("urDeviceRetain(nullptr)", "UR_RESULT_SUCCESS", "UR_RESULT_ERROR_INVALID"),
            "urDeviceRetain(nullptr) returned SUCCESS, not ERROR_INVALID",
        ),
        ("Value of: list.empty()\n  Actual: false\nExpected: true", "list.empty() is false"),
        ("Expected: (time) != (0), actual: 0 vs 0", "time is 0, but must be != 0"),
        ("Failed\nonly 17 of 32 arrived", "only 17 of 32 arrived"),
    ],
    ids=range(7),
)
def test_a_check_is_said_as_a_person_would(user, report, words):
    log = failed_case("Queue.Waits", report, "/src/helpers.h:12")
    said = user.run("inspect", "-", input=log).out.splitlines()[0]
    assert said.startswith(words) and said.endswith(", at helpers.h:12")


def test_the_message_keeps_the_numbers_that_its_signature_masks(user):
    log = "terminate called after throwing an instance of 'E'\n  what():  at most 512 items\n"
    assert "at most N items" in user.json("inspect", "-", input=log)["failures"][0]["signature"]
    assert user.run("inspect", "-", input=log).out.startswith("exception: at most 512 items\n")


def test_many_cases_have_a_total_a_few_causes_and_short_names(user):
    info = returned("urDeviceGetInfo(device, {}, 0, nullptr, &size)", "UR_RESULT_ERROR_UNKNOWN")
    partition = returned("urDevicePartition(device, &properties, 0)", "UR_RESULT_ERROR_UNKNOWN")
    log = "".join(
        failed_case(f"urDeviceGetInfoTest.{name}/{GPU.format(number)}", info.format(name), place)
        for name, number, place in (("Name", 0, "info.cpp:5"), ("Name", 1, "info.cpp:5"))
    )
    log += failed_case(f"urDeviceGetInfoTest.Type/{GPU.format(0)}", info.format("T"), "info.cpp:9")
    for domain in DOMAINS + ["__ALL"]:
        log += failed_case(f"urDevicePartitionTest.By/{GPU.format(0)}{domain}", partition)
    out = user.run("inspect", "-", input=log, env=NARROW).out
    assert [line for line in out.splitlines() if line[:1].strip()] == [
        "7 cases failed in CI, with 2 causes",
        "urDevicePartition returned ERROR_UNKNOWN, line 89 (4 cases)",
        "urDeviceGetInfo returned ERROR_UNKNOWN (3 cases)",
    ]
    assert "urDeviceGetInfoTest.Name/{ID0, ID1}, urDeviceGetInfoTest.Type" in out
    assert "Data_Center" not in out and max(map(len, out.splitlines())) <= 80


def test_a_matrix_and_a_title_leave_out_what_names_share(user):
    names = [f"{BINARY}/urDevicePartitionTest/By/{GPU.format(0)}{it}" for it in DOMAINS]
    cells = [
        cell(it, dict.fromkeys(names, (fails, 1)))
        for it, fails in (("opencl cpu", 0), ("opencl gpu", 1))
    ]
    reports = "--html", "page.html", "--issue", "bug.md"
    out = user.run("compare", save(user, *cells), *reports, env=NARROW).out.split("This link")[0]
    total = f"3 cases of {BINARY} failed in CI, with 1 cause"
    assert " ".join(out.split()).startswith(total) and max(map(len, out.splitlines())) <= 80
    assert "FLAG_{L1_CACHE, L2_CACHE, NUMA}" in " ".join(out.split()) and "All 3 cases: " in out
    assert out.count("NOT REPRODUCED") == 1

    page = (user.home / "page.html").read_text()
    assert f"<h1>{total}</h1>" in page and f'title="{names[2]}"' in page
    assert "Data_Center" not in re.sub(r"<.*?>", "", page)
    title, body = (user.home / "bug.md").read_text().split("\n", 1)
    assert title.startswith(f"# `urDevicePartitionTest/By/{DOMAINS[0][2:]} fails on level_zero")
    assert "INVALID_WORK_GROUP_SIZE" in title and names[0] in body


def test_a_result_groups_its_tests_and_shows_how_they_failed(user, project):
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "sum.sh": ASSERTS.format("sum")}
    files |= {"max.sh": "echo 'the last of many lines';" + ASSERTS.format("max")}
    files |= {
        f"{name}.t": f"RUN: sh %S/{script}.sh\n"
        for name, script in zip("abc", ("max", "sum", "sum"))
    }
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src"))
    out = user.run(*command, status=1, env=NARROW).out
    assert [line for line in out.splitlines() if line[:1].strip()] == [
        "REPRODUCED  all 3 tests",
        "REPRODUCED  assertion: sum, at t.c:7 (2 tests)",
        "REPRODUCED  assertion: max, at t.c:7",
    ]
    assert "  ran     sh max.sh\n        | t: /src/t.c:7: main: Assertion 'max' failed.\n" in out
    log = re.findall(r"(?m)^  output  ~/(.*)", out)[-1]
    assert "the last of many lines" in (user.home / log).read_text()
    assert "As in CI: commit " in out and "same" not in out
    assert max(len(line) for line in out.splitlines() if "~/" not in line) <= 80
    assert "Next: debug it with `cirepro shell`;" in out


def test_ctest_names_the_case_and_a_note_is_said_once(user, project):
    check = failed_case("Queue.Counts", equality("  count", "    Which is: 3", "  4"), "q.cpp:3")
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": f"cat <<END\n{check}END\nexit 1"})
    assert "  case    Queue.Counts\n" in user.run("inspect", command[1]).out
    warming = *command, "--kernel-cache", "warm", "--issue", "bug.md"
    apart = user.run(*warming, status=1)
    assert "  here    count is 3, not 4, at q.cpp:3\n  case    Queue.Counts\n" in apart.out
    assert "t (Queue.Counts) fails: count is 3, not 4" in (user.home / "bug.md").read_text()
    assert "warms the kernel caches" in apart.out and "warms the kernel caches" in apart.err
    assert together(user, *warming, status=1).count("warms the kernel caches") == 1


DEVICE_FORMAT = """
import lit.Test
class Format(lit.formats.ShTest):
    def execute(self, test, lit_config):
        if "CI" in os.environ.get("WHERE", ""):
            return lit.Test.Result(lit.Test.FAIL, "error: wrong")
        test.requires += ["cpu", "aspect-fp16 || gpu"]
        return lit.Test.Result(lit.Test.UNSUPPORTED, "No supported devices to run the test on")
"""


def test_an_unsupported_test_names_what_it_requires(user, project):
    config = f"""{LIT_CONFIG}import os, sys
sys.path.append(config.test_source_root)
config.test_format = __import__("by_device").Format()
config.sycl_dev_features = {{"opencl:cpu": {{"cpu", "opencl"}}}}
"""
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": config, "a.t": ""}
    files["by_device.py"] = "import os, lit.formats" + DEVICE_FORMAT
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src"), machine={"WHERE": "CI"})
    out = user.run(*command, *SHORT, status=4).out
    assert out.startswith("INCONCLUSIVE  S :: a.t skipped here\n")
    assert "; opencl:cpu is ruled out by REQUIRES: aspect-fp16 || gpu\n" in out
    assert "doctor" not in out


def test_the_next_step_knows_what_has_been_seen(user, project):
    runs = user.write("runs", "0")
    flaky = f"n=$(cat {runs}); echo $((n + 1)) >{runs}; [ $((n % 4)) = 0 ] || exit 0\n"
    files = {"CMakeLists.txt": SCRIPT, "t.sh": ". ${0%/*}/code.sh"}
    command = project(files | {"code.sh": flaky + ASSERTS.format("ok")}, {"code.sh": ""})
    command += ("--no-sandbox",)
    user.run(*command, "--repeat", "4", status=1)
    out = user.run(*command, "--rev", "changed", "--budget", "0.001", status=4).out
    assert out.startswith("INCONCLUSIVE  t passed here, but that does not count\n")
    assert "Next: it has failed here" in out


def test_a_fix_of_a_failure_without_a_name_is_a_sentence(user):
    fixed = cell("opencl cpu", (0, 3))
    fixed["tests"][0] |= {"test": None, "proof": {"runs": 2, "reproductions": 2}}
    comment = user.run("compare", save(user, fixed), "--markdown", "-").out
    assert "`the job` is fixed: failed 2 of 2 before" in comment


def test_a_triage_tells_one_cause_once(user):
    asserted = {"SYCL :: a.cpp": "sum", "SYCL :: b.cpp": "max", "SYCL :: c.cpp": "sum"}
    log = "\n".join(e2e_log(asserted))
    out = user.run("triage", user.write("job.log", log), status=None).out
    assert out.startswith("UNKNOWN  SYCL :: a.cpp\nUNKNOWN  SYCL :: c.cpp\n")
    assert out.count("assertion: sum") == out.count("assertion: max") == 1
