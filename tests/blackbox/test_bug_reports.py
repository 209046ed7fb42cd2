"""--issue: a report in upstream's form, with all that has been found out."""

import json
import re
from urllib.parse import parse_qs, urlsplit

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
