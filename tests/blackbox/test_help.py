"""A command's help and its completions."""

import re
import subprocess

import pytest

from harness.user import PROGRAM
from harness.world import ROOT


def test_no_list_of_options_is_long(user):
    for command in commands(user):
        text = user.run(command, "--help").out.split("Examples:")[0]
        lists = [re.findall(r"(?m)^  ... (--[\w-]+)", part) for part in text.split("\n\n")[2:-1]]
        listed = sum(lists, [])
        assert len(listed) == len(set(listed)), command
        assert 2 <= len(lists[0]) <= 10 and all(1 <= len(part) <= 14 for part in lists), command


def test_replay_starts_with_what_a_fix_needs(user):
    usual = user.run("replay", "--help").out.split("\n\n")[2]
    assert usual.startswith("Usual options:") and "--working-tree" in usual


def commands(user):
    return re.findall(
        r"(?m)^  (\w+)", user.run("--help").out.split("Commands:")[1].split("LOG is")[0]
    )


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("cirepro bi", "bisect"),
        ("cirepro replay --wor", "--working-tree"),
        ("cirepro run --from ni", "nightly"),
    ],
)
def test_completions(typed, offered):
    words = typed.replace("cirepro", PROGRAM).split()
    bash = (
        f'. configs/packaging/cirepro.bash; COMP_WORDS=({" ".join(words)}); '
        f'COMP_CWORD={len(words) - 1}; _cirepro; echo "${{COMPREPLY[@]}}"'
    )
    assert subprocess.check_output(["bash", "-c", bash], cwd=ROOT, text=True).split() == [offered]
    zsh = (
        f'compadd() {{ print -l -- "$@" }}; _files() {{}}; words=({" ".join(words)}); '
        f"CURRENT={len(words)}; PREFIX={words[-1]}; . configs/packaging/cirepro.zsh"
    )
    assert offered in subprocess.check_output(["zsh", "-f", "-c", zsh], cwd=ROOT, text=True).split()
