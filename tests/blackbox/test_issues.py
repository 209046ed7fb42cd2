"""Bug reports, recipes in Markdown, a row for each test, and - as standard output."""

import json
import re
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pytest
import yaml

from blackbox.past import Past
from blackbox.results import TEST, cell, save

FIELDS = {
    "description": "Describe the bug",
    "how-to-reproduce": "To reproduce",
    "environment": "Environment",
    "additional": "Additional context",
}
GEN12, FAILS, PASSES = "level_zero gpu intel_gpu_tgllp", (3, 3), (0, 3)
RECIPE = cell(GEN12, FAILS)["recipe"]


def sections(text):
    parts = re.split(r"(?m)^### (.*)\n", text)[1:]
    return {heading: body.strip() for heading, body in zip(parts[::2], parts[1::2])}


def form(link):
    return {name: value for name, (value,) in parse_qs(urlsplit(link).query).items()}


def test_a_report_has_the_fields_of_the_form_and_a_link_to_it(user):
    matrix = save(user, cell(GEN12, FAILS), cell("opencl cpu", PASSES))
    link = user.run("compare", matrix, "--issue", "bug.md").out.split()[-1]
    report = sections((user.home / "bug.md").read_text())
    assert list(report) == list(FIELDS.values())
    assert all(
        words in report[field]
        for field, words in [
            ("Describe the bug", "UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE"),
            ("Describe the bug", "/actions/runs/13800000001/job/38600000001"),
            ("To reproduce", "failures:"),
            ("Environment", "tgllp"),
            ("Additional context", "Fails on every"),
        ]
    )
    assert link.startswith(f"{user.github.url}/intel/llvm/issues/new?") and len(link) <= 6000
    filled = form(link)
    assert filled["template"] == "1-bug-report.yml" and TEST in filled["title"]
    for name in ("description", "how-to-reproduce", "environment"):
        assert filled[name] == report[FIELDS[name]]
    assert not user.github.requests


def test_a_long_report_is_shortened_for_the_link_and_stays_text(user):
    message = "```\n### Environment\n@someone <img src=x> " + "é" * 3000
    result = cell(GEN12, {"SYCL :: a`<b>@c.cpp": FAILS}, failure={"message": message})
    done = user.run("compare", save(user, result), "--issue", "-")
    prose = re.sub(r"(?s)(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", done.out)
    assert message in done.out and list(sections(prose)) == list(FIELDS.values())
    assert not re.search(r"<(?!/?(details|summary)>)|@", prose)
    link = done.err.split()[-1]
    assert len(link) <= 6000 and "shortened" in form(link)["additional"]
    assert form(link)["how-to-reproduce"].count("```") == 2
    user.run("replay", user.write("bug.md", done.out), "--dry-run")


def test_another_repository_gets_a_plain_issue(user):
    result = cell(GEN12, FAILS, source={"repository": "oneapi-src/unified-runtime"})
    link = user.run("compare", save(user, result), "--issue", "bug.md").out.split()[-1]
    assert "/oneapi-src/unified-runtime/issues/new?" in link
    assert set(form(link)) == {"title", "body"}


def test_triage_reports_a_failure_and_then_knows_its_issue(user):
    past = Past(user.github)
    past.add(".F..")
    url = past.add_pull_request()
    report = user.run("triage", url, "--issue", "-").out
    assert "1 of 4 earlier runs" in sections(report)["Additional context"] and url in report
    past.issues.append({"number": 5, "state": "open", "title": "A flake", "body": report})
    assert user.json("triage", url)["failures"][0]["issues"][0]["same_failure"]


def indented(margin, text):
    return "".join(f"{margin}{line}\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        f"It fails:\n```text\nFAIL\n```\nTry this.\n\n```yaml\n{RECIPE}```\nThanks!\n",
        f"\ufeff```\n{RECIPE}```\n".replace("\n", "\r\n"),
        f"~~~ yml\n{RECIPE}~~~\n\n> ```\n{indented('> ', RECIPE)}> ```\n",
        "1. Save this:\n" + indented("   ", f"````yaml\n{RECIPE}````"),
        f"```yaml\n{RECIPE}",
    ],
)
def test_a_recipe_is_read_from_a_fence(user, text):
    plan = user.run("replay", user.write("recipe.yaml", RECIPE), "--dry-run").out
    assert user.run("replay", user.write("comment.md", text), "--dry-run").out == plan


def test_a_filed_report_is_a_recipe(user):
    report = user.run("compare", save(user, cell(GEN12, FAILS)), "--issue", "-").out
    bodies = {"5": report.replace("\n", "\r\n"), "6": "It fails."}
    user.github.faults.append(("/issues/", lambda r: r.send(200, {"body": bodies[r.path[-1]]})))
    issues = f"{user.github.url}/intel/llvm/issues"
    assert "large_work_group" in user.run("replay", f"{issues}/5", "--dry-run").out
    assert "holds no recipe" in user.run("replay", f"{issues}/6", status=2).err


def test_a_fault_in_a_fence_is_named_with_its_line(user):
    comment = user.write("comment.md", f"One.\nTwo.\n```yaml\nprofle: x\n{RECIPE}```\n")
    assert "comment.md:4:" in user.run("replay", comment, status=2).err
    user.write("comment.md", f"```\n{RECIPE}```\n```\nrepeat: 3\n{RECIPE}```\n")
    assert "different recipes" in user.run("replay", comment, status=2).err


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


def test_of_many_tests_every_unlike_one_is_shown(user):
    tests = {f"SYCL :: t{number}.cpp": FAILS for number in range(60)}
    matrix = save(user, cell(GEN12, tests), cell("opencl cpu", tests | {"SYCL :: t50.cpp": PASSES}))
    out = user.run("compare", matrix).out
    assert "t50.cpp" in out and "t49.cpp" not in out and "39 tests" in out


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_dash_is_standard_output(user, options):
    out = user.run("compare", save(user, cell(GEN12, FAILS)), "-o", "-", *options).out
    assert len(json.loads(out)["cells"]) == 1 and not (user.home / "-").exists()


def test_a_report_gathers_what_each_study_found(user, world):
    recipe = user.recipe("range.cpp")
    matrix = user.run("matrix", recipe, "--vary", "env.SYCL_X=1,2", "-o", "-")
    reduced = user.run("explain", recipe, "--budget", "0.1s", "-o", "-")
    assert yaml.safe_load(reduced.out)["failures"] and not (user.home / "-").exists()
    kits = ",".join(str(world.build(tag) / "toolchain") for tag in ("fixed", "broken"))
    options = ("--toolchains", kits, "--env", "SYCL_Y=1", "--issue", "bug.md", "-o", "-")
    bisection = user.run("bisect", recipe, *options)
    report = sections((user.home / "bug.md").read_text())
    context = report["Additional context"]
    assert "--env=SYCL_Y=1" in report["To reproduce"]
    assert json.loads(matrix.out)["finding"] in context and "What it needs" in context
    assert json.loads(bisection.out)["first_bad"] in context
    user.run("replay", "bug.md", status=1)
