"""Which release this is, and which one wrote a file."""

import json
import re

import pytest

from harness.world import ROOT

RELEASE = re.match(r"cirepro \((.*?)\)", (ROOT / "configs/packaging/changelog").read_text())[1]


def test_the_program_and_its_files_name_the_changelogs_release(user):
    assert user.run("--version").out == f"cirepro {RELEASE}\n"
    assert f'\nrelease: "{RELEASE}"\n' in user.recipe("range.cpp").read_text()
    assert user.json("compare", ROOT / "tests/formats/result-1.json")["release"] == RELEASE
    assert "(configs/packaging/changelog)" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize(
    "release, words",
    [("1.10.0", "written by cirepro 1.10.0"), (RELEASE, "unknown key"), ("1.0.0", "unknown key")],
)
def test_only_a_newer_release_excuses_an_unknown_key(user, release, words):
    text = user.recipe("range.cpp").read_text().replace(f'"{RELEASE}"', f'"{release}"')
    recipe = user.write("recipe.yaml", text.replace("failures:\n", "failures:\n  - tset: a\n"))
    assert words in user.run("replay", recipe, "--dry-run", status=2).err


def test_a_newer_result_is_refused_only_if_it_cannot_be_read(user):
    result = json.loads((ROOT / "tests/formats/result-1.json").read_text())
    result |= {"release": "9.0.0", "unheard_of": 1}
    user.run("compare", user.write("result.json", json.dumps(result)))
    unreadable = user.write("result.json", json.dumps(result | {"verdict": "unheard-of"}))
    assert "written by cirepro 9.0.0" in user.run("compare", unreadable, status=2).err
