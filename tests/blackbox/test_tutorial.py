"""The tutorial's commands work as it says, and the recipe in the manual is a real one."""

import re
import subprocess

import yaml

from harness.user import OWN_FAULT
from harness.world import ROOT
from tutorial import prepare


def displays(page):
    text = (ROOT / "man" / page).read_text().replace("\\e", "\\").replace("\\&", "")
    return re.findall(r"(?ms)^\.Bd -literal[^\n]*\n(.*?)^\.Ed", text)


def test_each_command_prints_what_the_tutorial_shows(user):
    variables = prepare(user)
    steps = re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", "".join(displays("cirepro-tutorial.7")))
    assert len(steps) >= 7
    for command, shown in steps:
        done = subprocess.run(
            ["bash", "-c", command + " 2>&1"],
            cwd=user.home,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert done.returncode in (0, 1) and not OWN_FAULT.search(done.stdout), done.stdout
        printed = " ".join(done.stdout.split())
        for line in shown.splitlines():
            for part in line.split("..."):
                assert " ".join(part.split()) in printed, f"{command}\n{done.stdout}"


def test_the_manuals_whole_recipe_is_what_the_demo_gives(user):
    shown = yaml.safe_load(displays("cirepro-recipe.5")[0])
    written = yaml.safe_load(user.recipe().read_text())
    assert list(shown) == list(written)
    assert shown["configure"] == written["configure"]
    assert shown["failures"][0]["signature"] == written["failures"][0]["signature"]
