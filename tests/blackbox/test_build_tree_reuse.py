"""A build tree that is used again must give the verdict of a fresh one."""

import pytest

from harness.projects import FAST, PROGRAM, SCRIPT


def test_what_another_commit_generated_is_gone(user, project):
    generates = SCRIPT + "file(WRITE ${CMAKE_BINARY_DIR}/in.txt x)\n"
    command = project(
        {"CMakeLists.txt": SCRIPT, "t.sh": "cat in.txt"}, {"CMakeLists.txt": generates}
    )
    user.run(*command, "--rev", "changed", status=0)
    user.run(*command, status=1)


COPIES_DATA = (
    SCRIPT
    + """add_executable(t t.c)
add_custom_command(TARGET t POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/data ${CMAKE_BINARY_DIR}/data)
file(WRITE ${CMAKE_BINARY_DIR}/configured bad)
"""
)
WITH_DATA = {"CMakeLists.txt": COPIES_DATA, "t.c": FAST, "data/a": "bad", "data/b": "good"}


@pytest.mark.parametrize(
    "script",
    [
        "test -f seen || { touch seen; exit 1; }",
        "! mkdir seen",
        "! mkdir $(dirname $0)/seen",
        "grep good data/a || { echo good >data/a; exit 1; }",
        "grep good configured || { echo good >configured; exit 1; }",
        "! rm data/a",
    ],
)
def test_what_an_earlier_test_did_is_undone(user, project, script):
    command = project(WITH_DATA | {"t.sh": script})
    user.run(*command, status=1)
    user.run(*command, status=1)


@pytest.mark.parametrize("fixed", ["good", None])
def test_data_that_a_build_step_copies_is_the_commits_own(user, project, fixed):
    command = project(WITH_DATA | {"t.sh": "! grep -r bad data"}, {"data/a": fixed})
    for _ in range(2):
        user.run(*command, status=1)
        user.run(*command, "--rev", "changed", status=0)


def test_a_file_that_no_rule_declares_is_made_again(user, project):
    lists = PROGRAM.replace("COMMAND t", "COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh")
    lists += "add_custom_command(TARGET t POST_BUILD COMMAND echo first >made)\n"
    script = 'echo "FAIL: $(cat made)"; echo second >made; exit 1'
    command = project({"CMakeLists.txt": lists, "t.c": FAST, "t.sh": script})
    for _ in range(3):
        user.run(*command, status=1)


def test_a_download_is_patched_once_and_keeps_its_files(user, project):
    lists = (
        SCRIPT
        + """include(ExternalProject)
ExternalProject_Add(dep URL ${CMAKE_SOURCE_DIR}/dep CONFIGURE_COMMAND "" BUILD_COMMAND ""
  INSTALL_COMMAND "" PATCH_COMMAND sh ${CMAKE_SOURCE_DIR}/patch.sh)
"""
    )
    files = {
        "CMakeLists.txt": lists,
        "dep/up.h": "shared",
        "vendored/up.h": "shared",
        "patch.sh": "set -C; echo bad >patched",
        "t.sh": "cd dep-prefix/src/dep; grep shared up.h && grep good patched",
    }
    fixed = {"patch.sh": "set -C; echo good >patched", "vendored/up.h": None}
    command = project(files, fixed)
    for _ in range(2):
        user.run(*command, status=1)
        user.run(*command, "--rev", "changed", status=0)


def test_a_directory_that_cmake_filled_once_is_filled_again(user, project):
    """Unified Runtime fetches its headers only if their directory is not there."""
    lists = SCRIPT + (
        "if(NOT EXISTS ${CMAKE_BINARY_DIR}/fetched)\n"
        "  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/fetched/.git/hooks)\n"
        "  file(WRITE ${CMAKE_BINARY_DIR}/fetched/include/a.h bad)\n"
        "endif()\n"
    )
    files = {"CMakeLists.txt": lists, "t.sh": "! grep -r bad fetched"}
    command = project(files, {"README": "a"})
    user.run(*command, status=1)
    user.run(*command, "--rev", "changed", status=1)
