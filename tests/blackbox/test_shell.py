"""`shell`: its environment, `again`, and gdb."""

from harness.history import FIX, edit, git

RANGE = "range.cpp"


def test_the_shell_has_the_tests_environment(user):
    recipe = user.recipe("range.cpp")
    command = user.run("shell", recipe, input="").out.strip()
    done = user.run(
        "shell",
        recipe,
        "--env",
        "SYCL_MARK=here",
        input=f"echo mark=$SYCL_MARK token=$GITHUB_TOKEN\n{command}\n",
    )
    assert "mark=here token=\n" in done.out and "range_of(8).last == 8' failed" in done.err


def test_gdb_starts_the_failing_command(user, world):
    assert (
        "SIGABRT" in user.run("shell", user.recipe("range.cpp"), "--gdb", input="run\nquit\n").out
    )
    user.run(
        "recipe",
        world.plain("-DUR_PAD_POOLS=ON", "cd build\nctest --output-on-failure -R pool"),
        "-o",
        "ctest.yaml",
    )
    assert (
        "[  FAILED  ] Pool.KeepsSize"
        in user.run("shell", "ctest.yaml", "--gdb", input="run\nquit\n").out
    )


def test_again_rebuilds_and_reruns_what_was_edited_in_the_shell(user):
    recipe = user.recipe(RANGE, expired=True)
    source = f"{user.cache}/builds/*/src/{FIX[0]}"
    typed = f"again; echo first=$?\nsed -i 's/{FIX[1]}/{FIX[2]}/' {source}\nagain; echo then=$?\n"
    done = user.run("shell", recipe, input=typed)
    compiling, running = done.out.splitlines()[:2]
    assert "clang++" in compiling and "Basic/range.cpp" in compiling and "clang++" not in running
    assert "first=134" in done.out and "then=0" in done.out
    user.run("replay", recipe, status=1)


def test_again_does_not_run_lines_that_the_test_no_longer_has(user):
    typed = f"sed -i 's/RUN: /&false; /' $(find {user.cache} -path '*/Basic/range.cpp')\n"
    done = user.run("shell", user.recipe(RANGE), input=typed + "again; echo then=$?\n")
    assert "then=4" in done.out and "RUN lines have changed" in done.err


def test_again_takes_the_working_trees_edits_into_an_overlay(user, world):
    git(user.home, "clone", "--quiet", "--shared", world.clone, "clone")
    typed = f"sed -i 's/{FIX[1]}/{FIX[2]}/' {user.home}/clone/{FIX[0]}; again\n"
    options = ("--source", "clone", "--working-tree")
    said = user.run("shell", user.recipe(RANGE), *options, input=typed).err
    assert said.index("cirepro: reproduced") < said.index("cirepro: not-reproduced")


def test_gdb_has_debug_information_and_the_pretty_printers(user, kit):
    edit(kit[1], "bin/clang++", "-gdwarf-4", "")
    user.write("kit/lib/libsycl.so.8.0.0-0-gdb.py", "print('the printers are loaded')\n")
    done = user.run("shell", user.recipe(RANGE), *kit, "--gdb", input="info line main\nquit\n")
    assert "the printers are loaded" in done.out and 'Basic/range.cpp" starts at' in done.out
