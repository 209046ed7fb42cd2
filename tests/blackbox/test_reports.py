"""Reports of a matrix whose test name and output hold markup."""

import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from blackbox import results

MARKUP = "<img src=x onerror=\"document.title='ran'\"> | `` ]]> </pre><b>&amp;"
OUTPUT = MARKUP + "\n```\n\x1b]0;title\x07\x01 @someone"


@pytest.fixture
def matrix(user):
    content = json.loads((Path(__file__).parent.parent / "formats/matrix-1.json").read_text())
    for cell in content["cells"]:
        cell["tests"][0] |= {"test": MARKUP, "output": OUTPUT}
        cell["factors"]["device"] += "<i>|"
    return user.write("matrix.json", json.dumps(content))


@pytest.fixture
def browser(home):
    if not shutil.which("chromedriver"):
        pytest.skip("this system has no package of Chromium")
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
        f"--user-data-dir={home}/browser",
    ):
        options.add_argument(argument)
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as chromium:
        yield chromium


def test_the_page_in_chromium(user, matrix, browser):
    from selenium.webdriver import ActionChains, Keys

    user.run("compare", matrix, "--html", "page.html")
    browser.get((user.home / "page.html").as_uri())
    assert browser.title == MARKUP == browser.find_element("tag name", "h1").text
    assert not browser.find_elements("css selector", "img, b, i, script, link")
    assert browser.find_element("css selector", "tbody tr").text.startswith("CI")
    sections = browser.find_elements("tag name", "section")
    assert not any(section.is_displayed() for section in sections)

    ActionChains(browser).send_keys(Keys.TAB, Keys.ENTER).perform()
    (opened,) = (section for section in sections if section.is_displayed())
    assert all(text in opened.text for text in (MARKUP, "INVALID_WORK_GROUP_SIZE", "Differs"))

    backgrounds = set()
    for scheme in ("light", "dark"):
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": scheme}]},
        )
        backgrounds.add(
            browser.find_element("tag name", "body").value_of_css_property("background-color")
        )
    assert len(backgrounds) == 2


def test_long_test_names_leave_room_for_the_verdicts(user, browser):
    names = [f"urQueueTest.Success/{'Long_Device_Name_' * 8}{end}" for end in ("ONE", "TWO")]
    outcomes = dict.fromkeys(names, (1, 1))
    path = results.save(user, *(results.cell(f"opencl {it}", outcomes) for it in ("cpu", "gpu")))
    lines = user.run("compare", path, "--html", "page.html").out.splitlines()
    assert "ONE, TWO}" in " ".join(lines)
    assert max(len(line) for line in lines if "REPRODUCED" in line) < 80

    browser.set_window_size(1200, 800)
    browser.get((user.home / "page.html").as_uri())
    cells = browser.find_elements("css selector", "a.cell")
    assert len(cells) == 4 and all(it.rect["x"] + it.rect["width"] < 1200 for it in cells)


def test_junit_is_well_formed(user, matrix):
    suites = ElementTree.fromstring(user.run("compare", matrix, "--junit", "-").out)
    cells = json.loads(matrix.read_text())["cells"]
    assert [case.find("failure") is not None for case in suites.iter("testcase")] == [
        cell["verdict"] == "reproduced" for cell in cells
    ]
    assert {case.get("name") for case in suites.iter("testcase")} == {MARKUP}


def test_markdown_keeps_text_in_code_and_can_be_replayed(user, matrix):
    text = user.run("compare", matrix, "--markdown", "-").out
    prose = re.sub(r"(?s)(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", text)
    assert not re.search(r"(?<!\\)<(?!/?(details|summary)>)|@someone|\x1b", prose)
    assert (
        len(
            {
                len(re.findall(r"(?<!\\)\|", line))
                for line in text.splitlines()
                if line.startswith("|")
            }
        )
        == 1
    )
    assert "cirepro replay recipe.yaml" in text
    user.run(
        "replay",
        user.write("recipe.yaml", re.search(r"(?s)```yaml\n(.*?)```", text)[1]),
        "--dry-run",
    )


def test_colour_is_only_for_a_terminal_that_wants_it(user, matrix):
    assert "\x1b[1;31mREPRODUCED" in user.in_terminal("compare", matrix, env={"TERM": "xterm"})
    assert (
        "\x1b"
        not in user.in_terminal("compare", matrix, env={"TERM": "xterm", "NO_COLOR": "1"})
        + user.run("compare", matrix).out
    )


def test_a_single_result_has_every_report(user):
    user.run(
        "run",
        user.failed_job("range.cpp"),
        "--html",
        "r.html",
        "--markdown",
        "r.md",
        "--junit",
        "r.xml",
        status=1,
    )
    assert all(
        "range_of(8).last == 8" in (user.home / name).read_text()
        for name in ("r.html", "r.md", "r.xml")
    )
