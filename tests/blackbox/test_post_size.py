"""However much failed, a comment or a bug report fits in a post on GitHub."""

import re

import pytest
import yaml

from blackbox.past import e2e_log
from blackbox.results import cell, save

GEN12, FAILS, PASSES = "level_zero gpu intel_gpu_tgllp", (3, 3), (0, 3)
TESTS = [f"SYCL :: Basic/case_{number}.cpp" for number in range(400)]


def assert_can_be_posted(text):
    assert len(text.replace("\n", "\r\n")) <= 65536
    outside = re.sub(r"(?ms)^(`{3,})\w*\n.*?^\1$", "", text)
    assert not re.search("(?m)^```", outside)
    assert outside.count("<details>") == outside.count("</details>")


def many_tests():
    made = cell(GEN12, dict.fromkeys(TESTS, PASSES) | {TESTS[-1]: FAILS})
    for number, test in enumerate(made["tests"]):
        test["reason"] = f"{number:090}"  # so that no two share a group
    return [made]


def many_cells():
    made = cell(GEN12, {TESTS[-1]: FAILS})
    return [made | {"factors": {"env.X": f"{number:090}"}} for number in range(600)]


def many_cases():
    (made,) = many_tests()
    for test in made["tests"]:
        test["cases"] = [{"name": "x" * 300, "verdict": "reproduced"}] * 30
    return [made]


@pytest.mark.parametrize("cells", [many_tests, many_cells, many_cases])
def test_a_post_fits_and_keeps_the_recipe_of_the_deciding_test(user, cells):
    user.run("compare", save(user, *cells()), "--markdown", "c.md", "--issue", "i.md")
    for name in ("c.md", "i.md"):
        text = (user.home / name).read_text()
        assert_can_be_posted(text)
        assert "to fit GitHub's limit" in text
        recipe = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", text)[1])
        assert TESTS[-1] in [failure["test"] for failure in recipe["failures"]]


def test_the_comment_of_a_triage_fits(user):
    names = [f"SYCL :: {number}/{'deep/' * 150}case_{number}.cpp" for number in range(100)]
    log = user.write("job.log", "\n".join(e2e_log(dict.fromkeys(names, "a == b"))))
    text = user.run("triage", log, "--markdown", "-", status=None).out
    assert_can_be_posted(text)
    assert "case_0.cpp" in text and "to fit GitHub's limit" in text


def test_a_post_fits_when_one_message_does_not(user):
    result = save(user, cell(GEN12, FAILS, failure={"message": "a long line\n" * 9000}))
    for option in ("--markdown", "--issue"):
        text = user.run("compare", result, option, "-").out
        assert_can_be_posted(text)
        assert "a long line" in text and "The recipe is too long" in text
