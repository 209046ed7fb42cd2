"""A command's help starts with its few usual options, and lists every option once."""

import re

from blackbox.test_packaging import commands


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
