"""Tests that never end, or never stop printing."""

import pytest

from harness.history import LIT
from harness.projects import BUILD, CONFIGURE, HEAD, LIT_CONFIG, RUN_LIT, SCRIPT
from harness.user import step_logs

FLOOD = "exec yes $(seq -s , 2000)"


@pytest.fixture
def lit_test(project):
    def arguments(script, line="sh %S/t.sh"):
        files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": "RUN: sh %S/t.sh\n"}
        changes = {"t.sh": script, "a.t": f"RUN: {line}\n"}
        steps = (CONFIGURE, BUILD, f"{RUN_LIT} src")
        return *project(files | {"t.sh": "false"}, changes, steps), "--rev", "changed"

    return arguments


@pytest.mark.parametrize("options", [(), ("--repeat", "2", "--no-sandbox")])
def test_lit_stops_a_test_whose_orphan_holds_the_pipe_even_without_psutil(user, lit_test, options):
    user.write("modules/psutil.py", "raise ImportError")
    command = *lit_test("(sleep 1000 &); sleep 1000"), "--timeout", "1", *options
    result = user.json(*command, env={"PYTHONPATH": f"{user.home}/modules"}, status=4)
    assert "--timeout stopped it" in result["reason"]
    assert "TIMEOUT: S :: a.t" in step_logs(result, "test")[0]


def test_lit_keeps_only_the_ends_of_a_flood(user, lit_test):
    in_little_memory = '#!/bin/sh\nulimit -d 600000\nexec /usr/bin/python3 "$@"\n'
    user.write("bin/python3", in_little_memory).chmod(0o755)
    command = lit_test(f"({FLOOD}) | head -c 700M; echo; echo the last words; false")
    result = user.json(*command, env={"PATH": f"{user.home}/bin:/usr/bin"}, status=None)
    assert "the last words" in step_logs(result, "test")[0]


@pytest.mark.parametrize("line", ["sh %S/t.sh >%t", "sh %S/t.sh | {}/bin/FileCheck %s\nCHECK: a"])
def test_a_flood_into_a_file_or_filecheck_is_stopped(user, lit_test, line):
    command = lit_test(FLOOD, line.format(LIT.parents[2]))
    assert "output passed the limit" in user.json(*command, "--timeout", "60", status=4)["reason"]


def test_a_flood_into_ctest_is_stopped(user, project):
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": "false"}, {"t.sh": FLOOD})
    result = user.json(*command, "--rev", "changed", "--timeout", "120", status=4)
    assert "output passed the limit" in result["reason"]
