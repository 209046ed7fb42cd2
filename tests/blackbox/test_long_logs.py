"""Most lines of a long log take short cuts, which must not change what is read from it."""

import pytest

ROUTINE = "[7/9] Building CXX object a.o\n-- Installing: /a\n/a/a.cpp:1:1: warning: unused\n" * 9000
FAILED = "1/1 Test #1: t ....***Failed    0.01 sec\n"


def read(user, text):
    return user.run("recipe", user.write("job.log", ROUTINE + text))


@pytest.mark.parametrize("prompt", ["", "/usr/bin/", "[me@host build]$ ", "/src$ "])
def test_a_command_counts_however_late_it_comes(user, prompt):
    assert "-DLATE=ON" in read(user, f"{prompt}cmake -S . -B build -DLATE=ON\n{FAILED}").out


@pytest.mark.parametrize(
    "prefix", ["", "> ", "\ufeff", "[2025-03-10T13:00:00.000Z] ", "  2025-03-10T13:00:00Z "]
)
def test_a_late_line_loses_its_prefix(user, prefix):
    assert f'message: "{FAILED.strip()}"' in read(user, prefix + FAILED).out


def test_a_late_line_loses_its_links(user):
    linked = FAILED.replace("01", "[01](https://example.invalid/job#step:1:1)")
    assert f'message: "{FAILED.strip()}"' in read(user, linked).out
