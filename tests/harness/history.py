"""The miniature's git history. tests/miniature is the tree of the commit tagged `broken`."""

import compileall
import os
import py_compile
import shutil
import subprocess
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent

# These differ between distributions.
LLVM = max(Path("/usr/lib").glob("llvm-??/build/utils/lit")).parents[2]
LIT, FILECHECK = LLVM / "build/utils/lit", LLVM / "bin/FileCheck"
CATCH2_HEADER, CATCH2_LIBRARIES = "catch2/catch.hpp", "Catch2WithMain"
if not Path("/usr/include", CATCH2_HEADER).exists():
    CATCH2_HEADER, CATCH2_LIBRARIES = "catch2/catch_test_macros.hpp", "Catch2Main Catch2"
RANGE = "sycl/source/range.cpp"
FILL = "sycl/test-e2e/Queue/fill_order.cpp"

FAULT = "make_range(take(cursor), take(cursor))"
FIX = (RANGE, FAULT, "make_range(bounds[1], take(cursor))")
OTHER_ASSERTION = (FILL, "Seen[0] == 0", "Seen[0] == 1")
UNBUILDABLE = (RANGE, "return result;", "return resul;")

# Each tag, with its edits of `broken`. These are the first-parent line, oldest first.
LINE = {
    "good": [FIX],
    "second": [FIX],
    "third": [FIX],
    "other-failure": [FIX, OTHER_ASSERTION, ("sycl/test-e2e/Basic/range.cpp", "== 8", "== 9")],
    "unbuildable": [FIX, UNBUILDABLE],
    "mended": [FIX],
    "before-culprit": [FIX],
    "culprit": [],
    "after-culprit": [],
    "broken": [],
}
# And these are children of `broken`.
BRANCHES = {
    "fixed": [FIX],
    "moved": [(FILL, "int main()", "// Every element is written.\n\nint main()")],
    "other-assertion": [OTHER_ASSERTION],
    "unsupported": [(FILL, "#include <cassert>", "// REQUIRES: cuda\n#include <cassert>")],
    "xfail": [(FILL, "#include <cassert>", "// XFAIL: *\n#include <cassert>")],
    "removed": [(FILL, None, None)],
    "build-break": [UNBUILDABLE],
    "link-break": [("sycl/CMakeLists.txt", " source/devices.cpp", "")],
    "warning": [(RANGE, "    return result;", "    int unused = 0;\n    return result;")],
    "form-2024": [
        (
            "buildbot/configure.py",
            "args, passed_on = parser.parse_known_args()",
            "args, passed_on = parser.parse_args(), []",
        ),
        ("buildbot/configure.py", '"--use-zstd",', ""),
        ("buildbot/configure.py", '"--disable-jit"', '"--disable-fusion"'),
        (
            "sycl/test-e2e/lit.cfg.py",
            '"level_zero": ("gpu",),\n    "level_zero_v1": ("gpu",),\n'
            '    "level_zero_v2": ("gpu",)',
            '"ext_oneapi_level_zero": ("gpu",)',
        ),
    ],
}


def git(directory, *arguments, date="2025-03-01T12:00:00Z"):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {
            f"GIT_{role}_NAME": "miniature",
            f"GIT_{role}_DATE": date,
            f"GIT_{role}_EMAIL": "miniature@example.invalid",
        }
    return subprocess.run(
        ["git", "-C", str(directory), *map(str, arguments)],
        env=environment,
        check=True,
        text=True,
        capture_output=True,
    ).stdout.strip()


def edit(root, path, old, new):
    text = (root / path).read_text()
    if old is None:
        return (root / path).unlink()
    assert old in text, f"{path} lacks {old}"
    (root / path).write_text(text.replace(old, new))


def commit(root, tag, edits, day):
    shutil.copytree(TESTS / "miniature", root, dirs_exist_ok=True)
    for change in edits:
        edit(root, *change)
    if tag in LINE:
        (root / "sycl/ReleaseNotes.txt").write_text(tag + "\n")
    git(root, "add", "--all")
    git(
        root,
        "commit",
        "--quiet",
        "--message",
        f"Make the commit '{tag}'",
        date=f"2025-03-{day:02}T12:00:00Z",
    )
    git(root, "tag", tag)


def create(root):
    """Makes a clone whose branch `sycl` ends at `broken`. It takes lit from the system."""
    root.mkdir(parents=True)
    git(root, "init", "--quiet", "--initial-branch=sycl")
    shutil.copytree(
        LIT,
        root / "llvm/utils/lit",
        ignore=shutil.ignore_patterns("__pycache__", "tests", "examples"),
    )
    # Otherwise every checkout would compile lit anew. An edited file is still noticed, by its hash.
    compileall.compile_dir(
        root / "llvm/utils/lit/lit",
        quiet=1,
        stripdir=str(root),
        invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH,
    )
    for day, (tag, edits) in enumerate(LINE.items(), 1):
        commit(root, tag, edits, day)
    for tag, edits in BRANCHES.items():
        git(root, "checkout", "--quiet", "--detach", "broken")
        commit(root, tag, edits, len(LINE) + 1)
    git(root, "checkout", "--quiet", "sycl")
    git(root, "config", "uploadpack.allowFilter", "true")
    git(root, "config", "uploadpack.allowAnySHA1InWant", "true")
