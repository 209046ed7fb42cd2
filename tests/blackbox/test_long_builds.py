"""A build of over ten minutes has its estimate, and on a terminal a question."""

import pytest

from harness.projects import SCRIPT

# With a glob to check, a dry run of build.ninja shows no other step.
MANY_STEPS = {
    "CMakeLists.txt": SCRIPT
    + """file(GLOB scripts CONFIGURE_DEPENDS *.sh)
foreach(n RANGE 1 210)
  add_custom_command(OUTPUT made${n} COMMAND touch made${n})
  list(APPEND made made${n})
endforeach()
add_custom_target(many ALL DEPENDS ${made})
""",
    "t.sh": 'echo "error: wrong sum"; exit 1\n',
}
ESTIMATE, QUESTION = "the build has 210 steps: about 11 min", "Start it? [y/N]"


@pytest.fixture
def given(user, project):
    project(MANY_STEPS)
    return "job.log", "--source", "clone", "-j1"


def test_a_long_build_waits_for_the_user(user, given):
    shown = user.in_terminal("run", *given, answers="y\nn\n")
    assert ESTIMATE in shown and QUESTION in shown and "was not started" in shown
    assert not list(user.cache.rglob("made1"))
    shown = user.in_terminal("run", *given, "--yes")
    assert ESTIMATE in shown and QUESTION not in shown and "REPRODUCED" in shown
    # The pace of that tree now speaks for a new one.
    assert "the build has" not in user.run("run", *given, "-y", "--option=-DA=1", status=1).err


def test_a_study_asks_once_for_all_its_builds(user, given):
    shown = user.in_terminal("matrix", *given, "--vary", "option.A=1,2", answers="y\ny\n")
    assert shown.count(QUESTION) == 1 and "about 2 builds, so up to 21 min" in shown
    assert shown.count("REPRODUCED") == 2
