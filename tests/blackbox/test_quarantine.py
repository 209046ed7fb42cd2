"""A patch that disables a test where it fails, in upstream's convention."""

import json
import subprocess

import pytest

from blackbox.past import TEST as FILL_ORDER
from blackbox.past import Past
from blackbox.results import TEST, cell, save
from harness.history import git
from harness.user import FILL

TRACKER = "https://github.com/intel/llvm/issues/123"
PATH = "llvm/sycl/test-e2e/Basic/large_work_group.cpp"
BODY = "// RUN: %{build} -o %t.out\n// RUN: %{run} %t.out\n\nint main() {}\n"
GEN12, PVC = "level_zero gpu intel_gpu_tgllp", "level_zero gpu intel_gpu_pvc"
ON_GEN12 = "linux && level_zero && arch-intel_gpu_tgllp"
FAILS, PASSES, FLAKES = (5, 5), (0, 5), (2, 5)


def quarantine(user, *cells, text=BODY, tracker=TRACKER, status=0, path=PATH):
    """Returns what the test's file becomes, and what was said."""
    user.write("llvm/sycl/test-e2e/E2EExpr.py", "")
    test = user.write(path, text)
    arguments = (save(user, *cells), "--tracker", tracker, "--source", "llvm")
    with open(user.home / "disable.patch", "wb") as patch:
        said = user.run("quarantine", *arguments, stdout=patch, status=status).err
    assert test.read_bytes().decode() == text
    apply = ["git", "apply", "--allow-empty", "--whitespace=nowarn", "../disable.patch"]
    subprocess.run(apply, cwd=user.home / "llvm", check=True)
    return test.read_bytes().decode(), said


def lines(keyword, condition, tracker=TRACKER):
    return f"// {keyword}: {condition}\n// {keyword}-TRACKER: {tracker}\n"


@pytest.mark.parametrize(
    "cells, keyword, condition",
    [
        ([cell(GEN12, FAILS), cell(PVC, PASSES), cell("opencl cpu", PASSES)], "XFAIL", ON_GEN12),
        ([cell(GEN12, FLAKES)], "UNSUPPORTED", ON_GEN12),
        ([cell(GEN12, FAILS, failure={"kind": "timeout"})], "UNSUPPORTED", ON_GEN12),
        ([cell("opencl cpu", FAILS)], "XFAIL", f"{ON_GEN12}, linux && opencl && cpu"),
        ([cell(GEN12, (0, 0)), cell("opencl cpu", (0, 0))], "XFAIL", ON_GEN12),
        ([cell(PVC, FAILS, ci="level_zero gpu")], "XFAIL", "linux && level_zero && gpu"),
        ([cell(GEN12, PASSES, os="windows")], "XFAIL", ON_GEN12.replace("linux", "windows")),
        (
            [cell(f"{GEN12} v1", PASSES, ci=f"{GEN12} v2")],
            "XFAIL",
            f"{ON_GEN12} && level_zero_v2_adapter",
        ),
        (
            [cell(f"{GEN12} v2", PASSES, ci=f"{GEN12} v1")],
            "XFAIL",
            f"{ON_GEN12} && !level_zero_v2_adapter",
        ),
        (
            [cell(GEN12, FAILS, lit={"test-preview-mode": "True"})],
            "XFAIL",
            f"{ON_GEN12} && preview-mode",
        ),
        (
            [cell(GEN12, PASSES, ci="cuda gpu", failure={"kind": "compile", "status": "exit 1"})],
            "XFAIL",
            "linux && target-nvidia",
        ),
        ([cell(GEN12, FAILS, ci="")], "XFAIL", "linux && run-mode"),
    ],
)
def test_the_condition_covers_what_fails_and_no_more(user, cells, keyword, condition):
    assert quarantine(user, *cells)[0] == f"{lines(keyword, condition)}\n{BODY}"


@pytest.mark.parametrize(
    "cells, words",
    [
        ([cell(GEN12, PASSES)], "no lit feature separates"),
        ([cell(PVC, PASSES, ci="level_zero gpu")], "no lit feature separates"),
        ([cell(GEN12, PASSES, ci=f"{GEN12} v2")], "no lit feature separates"),
        ([cell("opencl cpu", FAILS), cell("opencl cpu", PASSES)], "no lit feature separates"),
        ([cell(GEN12, FAILS, failure={"kind": "unexpected-pass"})], "narrow its XFAIL"),
        ([cell(GEN12, {"Queue.Fill": FAILS}, failure={"suite": "unit"})], "only a lit test"),
        ([cell(GEN12, {"SYCL :: gone.cpp": FAILS})], "no test gone.cpp"),
    ],
)
def test_it_says_why_there_is_no_patch(user, cells, words):
    text, said = quarantine(user, *cells, status=4)
    assert text == BODY and words in said


NEW = lines("XFAIL", ON_GEN12)
OTHER = lines("XFAIL", "cuda", "GSD-1")
INTENDED = "// UNSUPPORTED: hip\n// UNSUPPORTED-INTENDED: it has no\n// such call.\n"
BANNER = "//==--- a test ---==//\n//\n// Its licence.\n//===------------===//\n"


@pytest.mark.parametrize(
    "before, after",
    [
        ("// REQUIRES: gpu\n", f"// REQUIRES: gpu\n{NEW}"),
        (OTHER, OTHER + NEW),
        (lines("XFAIL", "cuda"), lines("XFAIL", f"cuda, {ON_GEN12}")),
        (NEW, NEW),
        (lines("UNSUPPORTED", "hip || level_zero", "GSD-1"),) * 2,
        ("// XFAIL: *\n",) * 2,
        ("// XFAIL: !(level_zero)\n", f"// XFAIL: !(level_zero)\n{NEW}"),
        (INTENDED, f"{INTENDED}{NEW}\n"),
        (f"{BANNER}// Why it runs so.\n", f"{BANNER}{NEW}\n// Why it runs so.\n"),
        ("\ufeff", f"\ufeff{NEW}\n"),
    ],
)
def test_it_merges_with_the_lines_that_are_there(user, before, after):
    assert quarantine(user, cell(GEN12, FAILS), text=before + BODY)[0] == after + BODY


def test_a_test_that_checks_its_line_numbers_keeps_them(user):
    body = f"{BODY}// CHECK: {{{{.*}}}}large_work_group.cpp:4: Assertion\n"
    assert quarantine(user, cell(GEN12, FAILS), text=body)[0] == f"{body}\n{NEW}"


def test_a_flake_is_not_covered_by_an_xfail(user):
    text, _ = quarantine(user, cell(GEN12, FLAKES), text=NEW + BODY)
    assert text == NEW + lines("UNSUPPORTED", ON_GEN12) + BODY


def test_a_file_keeps_its_line_ends_and_odd_bytes(user):
    body = "// RUN: true\r\n\f\r\nint main() {}"
    text, _ = quarantine(user, cell(GEN12, FAILS), text=body)
    assert text == f"{NEW}\n".replace("\n", "\r\n") + body


def test_another_suite_has_its_own_features_and_comments(user):
    result = cell(GEN12, {"LLVM :: a.ll": FAILS}, failure={"suite": "llvm"})
    text, _ = quarantine(user, result, text="; RUN: opt\n", path="llvm/llvm/test/a.ll")
    assert text == lines("XFAIL", "system-linux").replace("// ", "; ") + "\n; RUN: opt\n"


def test_each_test_has_its_own_condition(user):
    second = user.write("llvm/sycl/test-e2e/b.cpp", BODY)
    both = {TEST: FAILS, "SYCL :: b.cpp": FLAKES}
    text, _ = quarantine(user, cell(GEN12, both), cell("opencl cpu", both | {TEST: PASSES}))
    assert text.startswith(NEW)
    assert second.read_text().startswith(f"// UNSUPPORTED: {ON_GEN12}, linux && opencl && cpu\n")


def test_a_tracker_is_one_that_upstream_accepts(user):
    for typed, written in [
        ("#7", f"{user.github.url}/intel/llvm/issues/7"),
        (f"{TRACKER}#issuecomment-1", TRACKER),
        ("CMPLRLLVM-66371", "CMPLRLLVM-66371"),
    ]:
        assert f"-TRACKER: {written}\n" in quarantine(user, cell(GEN12, FAILS), tracker=typed)[0]
    for typed in ("soon", f"{TRACKER}\n// RUN: rm", TRACKER.replace("issues", "pull")):
        assert "--tracker" in quarantine(user, cell(GEN12, FAILS), tracker=typed, status=2)[1]
    assert "--tracker" in user.run("quarantine", "matrix.json", status=2).err


def test_what_triage_found_flaky_is_unsupported(user):
    past = Past(user.github)
    past.add(".F..")
    url = past.add_pull_request()
    found = user.json("triage", url)["failures"][0]["failure"]
    result = cell(GEN12, {FILL_ORDER: FAILS}, origin=url, failure={"signature": found["signature"]})
    text, _ = quarantine(user, result, path=f"llvm/sycl/test-e2e/{FILL}")
    assert text.startswith("// UNSUPPORTED: ")


def test_lit_obeys_the_patch_for_a_real_result(user):
    recipe = user.recipe()
    user.run("replay", recipe, "-o", "result.json", status=1)
    answer = user.json("quarantine", "result.json", "--tracker", TRACKER, "-o", "disable.patch")
    assert answer["patch"] == (user.home / "disable.patch").read_text()
    assert answer["tests"][0]["path"] == f"sycl/test-e2e/{FILL}"
    git(user.world.clone, "apply", "--check", str(user.home / "disable.patch"))
    after = json.loads(
        user.run("replay", recipe, "--patch", "disable.patch", "--yes", "-o", "-", status=4).out
    )
    assert "XFAIL" in after["reason"]
