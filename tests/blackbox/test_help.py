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


def test_all_help_fits_80_columns(user):
    for words in [["--help"], *([command, "--help"] for command in commands(user))]:
        lines = user.run(*words).out.splitlines()
        assert lines and [line for line in lines if len(line) > 80] == [], words


def test_wrapping_loses_no_word_and_leaves_examples_that_a_shell_reads(user):
    options, examples = user.run("replay", "--help").out.split("Examples:\n")
    words = " ".join(options.split())
    assert "--unset NAME Leave out a variable of CI's, or lit.NAME; may be repeated --" in words
    assert "--from artifact|nightly|source|overlay|steps Where the toolchain comes from --" in words
    script = 'cirepro() { echo "$@"; }\n' + examples
    read = subprocess.check_output(["sh", "-c", script], text=True).splitlines()
    assert len(read) == 2 and read[1].endswith(" --working-tree --expect not-reproduced")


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
