"""A recipe is read out of any Markdown that holds one."""

import pytest

from blackbox.results import cell, save

GEN12, FAILS, PASSES = "level_zero gpu intel_gpu_tgllp", (3, 3), (0, 3)
RECIPE = cell(GEN12, FAILS)["recipe"]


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
    assert "large_work_group" in user.run("run", f"{issues}/5", "--dry-run").out
    assert "nothing to reproduce" in user.run("explain", f"{issues}/6", status=4).err


def test_a_fault_in_a_fence_is_named_with_its_line(user):
    comment = user.write("comment.md", f"One.\nTwo.\n```yaml\nprofle: x\n{RECIPE}```\n")
    assert "comment.md:4:" in user.run("replay", comment, status=2).err
    user.write("comment.md", f"```\n{RECIPE}```\n```\nrepeat: 3\n{RECIPE}```\n")
    assert "different recipes" in user.run("replay", comment, status=2).err
