"""Which project a pasted text is taken to be of, and what comes of it."""

import pytest

ERROR = ":3:1: error: unknown type name 'berth'\n"
CHECKOUT = "Syncing repository: {}\n[command]/usr/bin/git log -1 --format=%H\n" + "a" * 40 + "\n"


@pytest.mark.parametrize(
    "text, profile",
    [
        ("Failed Tests (1):\n  SYCL :: USM/a.cpp\n", "intel-llvm"),
        ("Failed Tests (1):\n  Clang :: Driver/a.cpp\n", "intel-llvm"),
        ("[  FAILED  ] urQueueCreateTest.Success\n", "intel-llvm"),
        ("/home/me/llvm/sycl/source/queue.cpp" + ERROR, "intel-llvm"),
        ("sycl\\source\\queue.cpp(3): error C2039: 'berth': is not a member\n", "intel-llvm"),
        ("FAILED: tools/sycl/a.o\nc++ -c a.cpp\na.cpp" + ERROR, "intel-llvm"),
        (CHECKOUT.format("me/fork") + "Failed Tests (1):\n  SYCL :: USM/a.cpp\n", "intel-llvm"),
        (CHECKOUT.format("llvm/llvm-project") + "FAIL: Clang :: a.cpp (1 of 1)\n", "cmake"),
        ("Failed Tests (1):\n  MLIR :: Dialect/a.mlir\n", "cmake"),
        ("[  FAILED  ][ DG2 ][ 0 ] HeapTest.Grows\n", "cmake"),
        ("/srv/acpp/tests/sycl/lattice.cpp" + ERROR, "cmake"),
        ("1/1 Test #1: kiln ....***Failed    0.03 sec\n", "cmake"),
    ],
    ids=range(12),
)
def test_a_text_gets_the_profile_of_its_project(user, text, profile):
    assert user.json("recipe", "-", input=text)["profile"] == profile


def test_a_text_of_no_known_project_says_how_to_name_one(user):
    text = "[  FAILED  ] Scheduler.Waits\n"
    assert "--profile" in user.run("recipe", "-", input=text).err
    named = user.json("recipe", "-", "--profile", "intel-llvm", input=text)
    assert named["profile"] == "intel-llvm"


def test_a_clone_tells_the_project(user, world):
    options = ("--source", world.clone, "--rev", "broken", "--dry-run")
    script = user.run("run", "-", *options, input="[  FAILED  ] Scheduler.Waits\n").out
    assert "configure.py" in script


def test_a_lit_that_could_not_start_is_not_cleared_by_configuring(user, world):
    text = "llvm-lit: /s/TestingConfig.py:152: fatal: unable to parse config file 'lit.cfg.py'\n"
    options = ("--source", world.clone, "--rev", "broken", "--yes")
    assert "--test" in user.json("run", "-", *options, input=text, status=4)["reason"]
