"""The sample logs, and the forms in which people bring a log."""

import json
import re
from pathlib import Path

import pytest

from harness.user import FILL

LOGS = Path(__file__).parent.parent / "logs"
STAMP = r"(?m)^\ufeff?\d{4}-\S+Z "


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


def test_tests_with_one_cause_are_one_group(user):
    assert re.search(
        r"(?m)^exception: .*\(\d tests\)$",
        user.run("inspect", LOGS / "device-lost-several.log").out,
    )
