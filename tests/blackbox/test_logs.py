"""The sample logs, and the forms in which people bring a log."""

import json
import re
from pathlib import Path

import pytest

from harness.user import FILL

LOGS = Path(__file__).parent.parent / "logs"
STAMP = r"(?m)^\ufeff?\d{4}-\S+Z "


def assert_signature(label, signature):
    """A label gives the whole signature where that lacks the words that it quotes."""
    if "signature" not in label and "signature_contains" in label:
        assert label["signature_contains"] in (signature or "")
    else:
        assert signature == label.get("signature")


@pytest.mark.parametrize(
    "label", sorted(LOGS.rglob("*.expect.json")), ids=lambda path: path.name[:-12]
)
def test_sample(user, label):
    expected = json.loads(label.read_text())
    stem = label.name.removesuffix(".expect.json")
    job = user.json(
        "inspect", next(path for path in label.parent.glob(stem + ".*") if path != label)
    )
    facts = {
        "backend": (job["device"] or {}).get("backend"),
        "device_type": (job["device"] or {}).get("type"),
        "device_name": (job["device"] or {}).get("name"),
        "driver": (job["device"] or {}).get("driver"),
        "compiler_id": (job["compiler"] or {}).get("id"),
        **job,
    }
    unmatched = list(job["failures"])
    for wanted in expected.pop("failures"):
        fitting = [
            failure
            for failure in unmatched
            if wanted.get("signature_contains", "") in failure["message"]
            and all(failure[key] == wanted[key] for key in ("test", "kind") if key in wanted)
        ]
        assert fitting, f"{wanted} is not among {unmatched}"
        assert_signature(wanted, fitting[0]["signature"])
        unmatched.remove(fitting[0])
    assert not unmatched
    assert {key: facts[key] for key in expected} == expected


def as_pasted(text):
    body = re.sub(STAMP, "", text)
    return (
        "It fails for me too:\n\n```\n"
        + "".join(f"    {line}\n" for line in body.splitlines())
        + "```\n"
    )


FORMS = {
    "no timestamps": lambda text: re.sub(STAMP, "", text).encode(),
    "BOM on every line": lambda text: text.replace("\n", "\n\ufeff").encode(),
    "whole lines coloured": lambda text: re.sub(
        r"(?m)^\d.*", "\x1b[31m\\g<0>\x1b[0m", text
    ).encode(),
    "no-break spaces": lambda text: text.replace("Assertion `", "Assertion\xa0`").encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "colours": lambda text: re.sub(
        r"(FAIL|Assertion|error)", "\x1b[1;31m\\1\x1b[0m", text
    ).encode(),
    "invalid UTF-8": lambda text: text.encode().replace(b"Testing Time", b"\xff\xfe Testing Time"),
    "pasted into an issue": lambda text: as_pasted(text).encode(),
    "digits as links": lambda text: re.sub(
        r"(?<=cpp:)\d+|(?<=line )\d+", r"[\g<0>](https://example.invalid/1#step:7:\g<0>)", text
    ).encode(),
    "printed twice": lambda text: (text + text[text.index("FAIL: SYCL") - 29 :]).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}


def essentials(job):
    return [
        job["commit"],
        job["device"],
        [
            [failure[key] for key in ("test", "kind", "signature", "device")]
            for failure in job["failures"]
        ],
    ]


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_facts_of_the_clean_log(user, world, form):
    clean = world.e2e(FILL)
    damaged = user.write("damaged.log", FORMS[form](clean.read_text()))
    assert essentials(user.json("inspect", damaged)) == essentials(user.json("inspect", clean))


def test_a_block_without_its_header_or_its_end(user, world):
    text = world.e2e(FILL).read_text()
    for part in (
        text[text.index("# RUN: at line 2") : text.index("Failed Tests")],
        text[: text.index("# error: command failed")],
    ):
        (failure,) = user.json("inspect", "-", input=part)["failures"]
        assert (failure["test"], failure["signature"]) == (
            f"SYCL :: {FILL}",
            "assertion: Seen[I] == I",
        )
    assert (
        "--rev"
        in user.json("run", "-", input=text[text.index("FAIL: SYCL") :], status=2)["error"][
            "message"
        ]
    )


def test_a_command_line_from_a_comment(user):
    job = user.json(
        "inspect",
        "-",
        input="$ export CC=clang CXX=clang++\n$ python llvm/buildbot/configure.py \\\n"
        "    --shared-libs --no-assertions\n",
    )
    assert (
        job["configure"]["args"] == ["--shared-libs", "--no-assertions"]
        and job["compiler"]["cc"] == "clang"
    )


@pytest.mark.parametrize(
    "paste",
    [
        "me@box:~/llvm$ CC=clang python3 buildbot/configure.py --shared-libs",
        "(venv) [me@node llvm]$ env CC=clang python buildbot/configure.py --shared-libs",
        "Try `export CC=clang`, then `python buildbot/configure.py --shared-libs` again.",
        'export CC="ccache clang"\ncd llvm && time python3 -u buildbot/configure.py --shared-libs',
        "export CC=clang CXX=g++\nunset CXX\nsudo python3 buildbot/configure.py --shared-libs",
        "C:\\src>set CC=clang\nC:\\src>python llvm\\buildbot\\configure.py --shared-libs",
    ],
)
def test_a_command_line_with_what_people_put_around_it(user, paste):
    job = user.json("inspect", "-", input=paste)
    assert job["configure"]["args"] == ["--shared-libs"]
    assert job["compiler"]["cc"] == "clang" and job["compiler"]["cxx"] != "g++"


def test_options_that_configure_py_printed(user):
    printed = (
        "args:Namespace(build_type='Debug', cuda=False, hip_platform='AMD', native_cpu=True,"
        " shared_libs=True, cmake_opt=['-DLLVM_INSTALL_UTILS=ON'], cmake_gen='Ninja')"
    )
    assert user.json("inspect", "-", input=printed)["configure"]["args"] == [
        "--build-type=Debug",
        "--native_cpu",
        "--shared-libs",
        "--cmake-opt=-DLLVM_INSTALL_UTILS=ON",
    ]


def old_block(name, said):
    program = f"/__w/llvm/llvm/build-e2e/USM/Output/{name}.cpp.tmp.out"
    return f'$ "env" "{program}"\n{said}\nerror: command failed with exit status: -6\n\n--\n'


FRAGMENTS = {
    "Still red:\n  SYCL :: USM/a.cpp,\n": [("SYCL :: USM/a.cpp", None)],
    "Unsupported Tests (1):\n  SYCL :: USM/a.cpp\n": [],
    "  SYCL :: USM/a.cpp\n\nTesting Time: 3.20s\n": [],
    "Expectedly Failed Tests (1):\n  SYCL :: USM/a.cpp\n": [],
    "Gen12: Timed Out Tests (1):\n  SYCL :: USM/a.cpp\n": [("SYCL :: USM/a.cpp", "timeout")],
    old_block("a", "ur_die: no queue")
    + old_block("b", "Assertion `x' failed."): [
        ("SYCL :: USM/a.cpp", "crash"),
        ("SYCL :: USM/b.cpp", "assertion"),
    ],
    "FAILED: bin/clang\ncollect2: fatal error: ld terminated with signal 9 [Killed]\n": [
        ("bin/clang", "infrastructure")
    ],
    "FAILED: lib/a.spv\nllvm-spirv a.bc\nSegmentation fault (core dumped)\n": [
        ("lib/a.spv", "crash")
    ],
    "FAILED: a.obj\ncl /c a.cpp\nsccache: error: failed to execute compile\n": [
        ("a.obj", "infrastructure")
    ],
    "FAILED: a.o\nclang -c a.cpp\nclang++: error: cannot find libdevice for sm_50\n": [
        ("a.o", "infrastructure")
    ],
    "FAIL: Clang :: a.cu (1 of 1)\nExit Code: 1\n"
    "a.cu:3:9: error: SDK: expected string not found in input\n"
    "// SDK: error: cannot find libdevice\nclang: error: cannot find libdevice for sm_50\n": [
        ("Clang :: a.cu", "check")
    ],
    "Cloning into 'loader'...\nfatal: early EOF\n": [(None, "infrastructure")],
    "Test d:\\e2e\\output\\a.cpp.tmp.out hung!\n": [(None, "timeout")],
}


@pytest.mark.parametrize("paste", FRAGMENTS, ids=range(len(FRAGMENTS)))
def test_a_fragment(user, paste):
    failures = user.json("inspect", "-", input=paste)["failures"]
    assert [(failure["test"], failure["kind"]) for failure in failures] == FRAGMENTS[paste]


def test_a_fault_in_the_middle_of_a_huge_output(user):
    chatter = "# | still going\n" * 150_000
    text = (
        f"FAIL: SYCL :: a.cpp (1 of 1)\nExit Code: -6\n{chatter[:1_200_000]}"
        f"# | a.cpp:5: int main(): Assertion `ready' failed.\n{chatter * 3}"
    )
    (failure,) = user.json("inspect", "-", input=text)["failures"]
    assert (failure["signature"], failure["line"]) == ("assertion: ready", 75_003)


def test_tests_with_one_cause_are_one_group(user):
    assert re.search(
        r"(?m)^exception: .*\(\d tests\)$",
        user.run("inspect", LOGS / "device-lost-several.log").out,
    )


def test_an_image_pulled_with_credentials_and_devices_in_lits_notes(user):
    note = "lit: /w/lit.cfg.py:50: note:   [level_zero:gpu][level_zero:{}] Intel(R) oneAPI Unified"
    note += " Runtime over Level-Zero V2, Intel(R) Arc(TM) B580 Graphics 20.1.0 [1.6.33578+15]\n"
    log = (
        "##[command]/usr/bin/docker --config /w/.docker_1 pull ghcr.io/intel/llvm/drivers:latest\n"
        + note.format(0)
        + note.format(1)
        + "FAIL: Unified Runtime :: a.cpp (1 of 1)\nExit Code: 1\n"
        + '$ "env" "ONEAPI_DEVICE_SELECTOR=level_zero:gpu" "a.out"\n'
    )
    job = user.json("inspect", "-", input=log)
    assert job["image"] == "ghcr.io/intel/llvm/drivers:latest"
    assert (job["device"]["driver"], job["device"]["adapter"]) == ("1.6.33578+15", "v2")


def test_quotes_in_a_variable_of_cmd_group_words(user):
    log = (
        "##[group]Run python configure.py %ARGS%\npython configure.py %ARGS%\n"
        'shell: C:\\Windows\\system32\\cmd.EXE /D\nenv:\n  ARGS: -DA="x y" --cuda\n##[endgroup]\n'
    )
    assert user.json("inspect", "-", input=log)["configure"]["args"] == ["-DA=x y", "--cuda"]


def test_each_unit_test_binary_that_crashed_is_named(user):
    def block(program, last):
        return (
            f"FAILED: tools/CMakeFiles/check-sycl-{program}\n"
            f"cd /b && cmake -E env A=1 /b/{program}\n"
            f"[ RUN      ] Graph.Leaves\n{last}\n"
        )

    trace = "#0 0x1 llvm::sys::PrintStackTrace(int)\n#1 0x2 sycl::_V1::cleanup(bool)"
    log = block("OldTests", trace) + block("NewTests", "Segmentation fault")
    failures = user.json("inspect", "-", input=log)["failures"]
    assert [(failure["program"], failure["signature"]) for failure in failures] == [
        ("OldTests", "crash @ sycl::cleanup"),
        ("NewTests", None),
    ]


def test_an_abi_dump_fails_alike_under_any_python(user):
    def failure(python):
        log = (
            f"FAIL: SYCL :: abi/linux.dump (1 of 1)\n# RUN: at line 6\n{python} /s/abi_check.py\n"
            "# | The following symbols are new to the object file:\n# | \n# | _ZN4sycl3fooEv\n"
            "# error: command failed with exit status: 255\n"
        )
        return user.json("inspect", "-", input=log)["failures"][0]

    assert failure("/usr/bin/python3.10") == failure("python3")
    assert failure("python3")["signature"] == "check: symbols are new to _ZN4sycl3fooEv"


STEP = "##[group]Run ./fetch\n./fetch\n##[endgroup]\n"
EARLIER = "##[group]Run ls\nls\n##[endgroup]\nof an earlier step\n"
NOT_THERE = "curl: (22) The requested URL returned error: 404"


@pytest.mark.parametrize(
    "log",
    [
        f"{EARLIER}{STEP}fetching\n{NOT_THERE}\n##[error]Process completed with exit code 22.\n",
        f"{EARLIER}{STEP}fetching\n##[error]{NOT_THERE}\nPost job cleanup.\n",
        f"fetching\n{NOT_THERE}\n",
        f"fetching\n{NOT_THERE}\nFinished: FAILURE\n",
    ],
    ids=range(4),
)
def test_a_step_that_failed_for_no_known_reason_shows_its_last_lines(user, log):
    shown = user.run("inspect", "-", input=log).out
    assert shown.startswith("A step failed.") and f":\n    | fetching\n    | {NOT_THERE}" in shown
    assert user.json("inspect", "-", input=log)["last_lines"][:2] == ["fetching", NOT_THERE]


@pytest.mark.parametrize("log", [f"{STEP}{NOT_THERE}\n", f"{NOT_THERE}\nFinished: SUCCESS\n"])
def test_an_error_that_a_job_survived_is_no_failure(user, log):
    assert user.run("inspect", "-", input=log).out.startswith("No failure is in this log.")


def test_only_tests_that_were_seen_to_run_have_an_order(user):
    summary = "Failed Tests (2):\n  SYCL :: a.cpp\n  SYCL :: b.cpp\n"
    results = "FAIL: SYCL :: b.cpp (1 of 2)\nFAIL: SYCL :: a.cpp (2 of 2)\n"
    assert "order:" not in user.run("recipe", "-", input=summary).out
    assert "order:" in user.run("recipe", "-", input=results + summary).out


@pytest.mark.parametrize(
    "row", [" cmake     aarch64  3.31.6   updates", "cmake cmake-data libuv1", "cmake 3.31.6"]
)
def test_a_list_of_packages_is_no_command(user, row):
    job = user.json("inspect", "-", input=f"{row}\n+ cmake -S . -B out -DKILN=ON\n")
    assert (job["configure"]["directory"], job["configure"]["args"]) == (None, ["-DKILN=ON"])


@pytest.mark.parametrize(
    "text, suite",
    [
        ("sycl/test/abi/kiln.cpp", "sycl"),
        ("sycl/test-e2e/USM/kiln.cpp", "e2e"),
        ("sycl_cts/test_kiln", "cts"),
        ("sycl/unittests/kiln/KilnTests", "unit"),
    ],
)
def test_a_path_chooses_the_suite(user, text, suite):
    assert f"suite: {suite}\n" in user.run("recipe", "-", input=f"{text} is red").out
