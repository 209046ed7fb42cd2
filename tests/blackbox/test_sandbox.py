"""Code that needs consent runs in a sandbox. Every file, variable and server here is made up."""

import socket
import subprocess
from pathlib import Path

import pytest

from harness import projects
from harness.history import git
from harness.projects import BUILD, CONFIGURE, SCRIPT
from harness.user import PROGRAM, step_logs
from harness.world import IRIS, UHD

PRIVATE = "made-up-private-words"
TRIAL = "bwrap --unshare-user --unshare-net --unshare-pid --ro-bind / / --proc /proc true"
with_bubblewrap = pytest.mark.skipif(
    subprocess.run(TRIAL, shell=True, capture_output=True).returncode != 0,
    reason="this system refuses bubblewrap its namespaces",
)
BUBBLEWRAP = pytest.param("bubblewrap", marks=with_bubblewrap)
FAIL = "echo 'error: the planted fault'; exit 1"


def landlock_answers(user, answer):
    """Starts cirepro as on a kernel whose Landlock gives this answer when asked its version."""
    user.environment["ASAN_OPTIONS"] = "detect_leaks=0"
    call = "landlock_create_ruleset"
    return "strace", "-o", "/dev/null", f"-etrace={call}", f"-einject={call}:{answer}:when=1"


@pytest.fixture(params=[BUBBLEWRAP, "landlock"])
def kind(request, user):
    user.environment |= {"CIREPRO_SANDBOX": request.param, "MADE_UP_KEY_ID": PRIVATE}
    user.write(".config/made-up/hosts.yml", PRIVATE)
    return request.param


@pytest.fixture
def trying(user, project):
    """Returns cirepro's arguments for a test that runs a script, but not in CI, and then fails."""

    def arguments(script, ending=FAIL):
        files = {"CMakeLists.txt": SCRIPT, "t.sh": FAIL}
        return *project(files, {"t.sh": f"{script}\n{ending}"}), "--rev", "changed"

    return arguments


def printed(result):
    return "".join(step_logs(result, "test"))


def test_the_users_files_variables_and_processes_are_out_of_reach(user, home, kind, project):
    script = f"""exec 2>/dev/null
        cat {home}/.config/made-up/hosts.yml ~/.config/made-up/hosts.yml
        cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -e ^MADE_UP -e ^GITHUB_TOKEN
        env; ls {user.results}/*/recipe.yaml && cat {user.results}/*/recipe.yaml
        for place in {home} {user.cache} {home}/clone {user.results}/*; do touch $place/made; done
        touch here ~/here "${{TMPDIR:-.}}/here" && echo it wrote its own"""
    lists = SCRIPT + "execute_process(COMMAND sh ${CMAKE_SOURCE_DIR}/look.sh)\n"
    files = {"CMakeLists.txt": SCRIPT, "t.sh": FAIL}
    changes = {"CMakeLists.txt": lists, "look.sh": script, "t.sh": f"({script})\n{FAIL}"}
    command = *project(files, changes), "--rev", "changed"
    result = user.json(*command, status=1)
    assert result["sandbox"] == kind and kind in " ".join(result["notes"]).lower()
    for seen in (printed(result), *step_logs(result, "configure")):
        assert "it wrote its own" in seen
        assert not any(word in seen for word in (PRIVATE, "GITHUB_TOKEN", "version: 1"))
    assert not list(home.rglob("made"))
    scratch = [line[5:] for line in printed(result).splitlines() if line.startswith("HOME=")]
    assert scratch and not Path(scratch[0]).exists()

    result = user.json(*command, "--no-sandbox", status=1)
    assert result["sandbox"] == "none" and PRIVATE in printed(result) and (home / "made").exists()


@pytest.mark.parametrize(
    "kind, version",
    [pytest.param("bubblewrap", 0, marks=with_bubblewrap), ("landlock", 0), ("landlock", 2)],
)
def test_the_users_agents_are_out_of_reach(user, home, trying, kind, version):
    """An older Landlock knows of no sockets, and lets any file be truncated."""
    kept = user.write("kept", PRIVATE)
    addresses = [f"{home}/agent", f"\0{home}/agent"]
    script = f"""
import os, socket
for attempt in [lambda a=a: socket.socket(socket.AF_UNIX).connect(a) for a in {addresses!r}] + [
    lambda: os.truncate({str(kept)!r}, 0)
]:
    try:
        attempt()
        print("reached")
    except OSError:
        print("refused")
"""
    user.environment["CIREPRO_SANDBOX"] = kind
    prefix = landlock_answers(user, f"retval={version}") if version else ()
    command = trying(f"python3 <<'END'{script}END")
    with socket.socket(socket.AF_UNIX) as named, socket.socket(socket.AF_UNIX) as abstract:
        for server, address in zip((named, abstract), addresses):
            server.bind(address)
            server.listen()
        assert printed(user.json(*command, prefix=prefix, status=1)).count("refused") >= 3
        assert kept.read_text() == PRIVATE
        assert "refused" not in printed(user.json(*command, "--no-sandbox", status=1))


@with_bubblewrap
def test_the_prompt_names_the_sandbox_or_says_that_there_is_none(user, home, trying):
    command = [word for word in trying("") if word != "--yes"]
    assert "Run this plan in a sandbox (bubblewrap)?" in user.in_terminal(*command, answers="\n")

    refusing = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"
    user.write("bin/bwrap", refusing).chmod(0o755)
    user.environment["PATH"] = f"{home}/bin:/usr/bin"
    assert "Run this plan in a sandbox (Landlock)?" in user.in_terminal(*command, answers="\n")
    assert "turned off?" in user.in_terminal(*command, env={"CIREPRO_SANDBOX": "off"}, answers="\n")
    for asked in ("bubblewrap", "of"):
        assert asked in user.run(*command, env={"CIREPRO_SANDBOX": asked}, status=2).err

    prefix = landlock_answers(user, "error=ENOSYS")
    assert "there is no sandbox here" in user.run(*command, prefix=prefix, status=5).err
    result = user.json(*command, "--yes", prefix=prefix, status=1)
    assert result["sandbox"] == "none" and "all your rights" in " ".join(result["notes"])


def test_a_recipe_can_neither_turn_the_sandbox_off_nor_open_it(user, home, trying):
    user.write("private/file", PRIVATE + "\n")
    command = trying(f"cat {home}/private/file 2>/dev/null")
    saved = Path(user.json(*command, "--no-sandbox", status=1)["directory"]) / "recipe.yaml"
    assert user.json("replay", saved, "--yes", status=1)["sandbox"] != "none"
    words = [f"--env=A={home}/private", f"--option=-DA={home}/private"]
    words += [f"--option=-DB=x={home}/private", f"--option=-DCMAKE_C_FLAGS=-I{home}/private"]
    user.edit(saved, lambda recipe: recipe["overrides"].extend(words))
    result = user.json("replay", saved, "--yes", "--source", "clone", status=1)
    assert PRIVATE not in printed(result)
    user.edit(saved, lambda recipe: recipe["overrides"].append("--no-sandbox"))
    assert "cannot hold --no-sandbox" in user.run("replay", saved, "--yes", status=2).err


def test_what_the_user_names_stays_readable(user, home, kind, trying):
    named = ["tools/lib/data", "sdk/lib/pkgconfig/p.pc", "prefix/data", "by option/data"]
    named += ["by-env/data", "licences/data", ".local/lib/module.py", "venv/lib/data"]
    unnamed = ["tools/credentials", ".local/share/keyrings/login", "notes"]
    for name in named + unnamed:
        user.write(name, f"read {name}\n")
    for program in ("tools/bin/tool", "venv/bin/linked"):
        user.write(program, "#!/bin/sh\necho ran $0\n").chmod(0o755)
    (home / "tools/bin/linked").symlink_to(home / "venv/bin/linked")
    user.write(".config/cirepro/config.yaml", "version: 1\nvariables: [MADE_UP_LICENCES]\n")
    user.environment |= {
        "PATH": f"{home}/tools/bin:{home}:/usr/bin",
        "PKG_CONFIG_PATH": f"{home}/sdk/lib/pkgconfig",
        "CMAKE_PREFIX_PATH": f"{home}/prefix:{home}/.local",
        "MADE_UP_LICENCES": f"{home}/licences",
    }
    reads = "".join(f"cat '{home}/{name}' 2>/dev/null\n" for name in named + unnamed)
    options = f"--option=-DA={home}/by option", f"--env=A={home}/by-env"
    seen = printed(user.json(*trying(f"tool; linked\n{reads}"), *options, status=1))
    assert [name for name in named + unnamed if f"read {name}" in seen] == named
    assert f"ran {home}/tools/bin/tool" in seen and f"ran {home}/tools/bin/linked" in seen


def test_gits_mirrors_and_proxies_apply_without_their_passwords(user, home, kind, trying):
    git(home, "init", "--quiet", "--initial-branch=mirrored", "mirror/library")
    git(home / "mirror/library", "commit", "--quiet", "--allow-empty", "--message", "First")
    origin = f"{user.github.url}/absent/"
    user.write(
        ".gitconfig",
        f'[url "{home}/mirror/"]\ninsteadOf = {origin}\n'
        f'[url "http://{PRIVATE}@127.0.0.1:9/"]\ninsteadOf = made-up:\n'
        f"[http]\nproxy = http://name:{PRIVATE}@127.0.0.1:9\nextraHeader = X: {PRIVATE}\n",
    )
    command = trying(f"git ls-remote {origin}library; git config --list; env")
    proxy = {"ftp_proxy": f"http://name:{PRIVATE}@127.0.0.1:8"}
    seen = printed(user.json(*command, env=proxy, status=1))
    assert "refs/heads/mirrored" in seen and PRIVATE not in seen
    assert "http.proxy=http://127.0.0.1:9" in seen and "ftp_proxy=http://127.0.0.1:8" in seen


def test_trusted_steps_get_a_short_list_of_variables_too(user, home):
    user.write("bin/cmake", f'#!/bin/sh\nenv >{home}/seen\nexec /usr/bin/cmake "$@"\n').chmod(0o755)
    given = {"PATH": f"{home}/bin:/usr/bin", "PKG_CONFIG_PATH": "/kept"}
    given |= dict.fromkeys(("AWS_ACCESS_KEY_ID", "SSH_AUTH_SOCK", "ZE_API_KEY"), PRIVATE)
    assert user.json("run", user.failed_job("range.cpp"), env=given, status=1)["sandbox"] is None
    seen = (home / "seen").read_text()
    assert "PKG_CONFIG_PATH=/kept" in seen and PRIVATE not in seen


@pytest.mark.parametrize(
    "script, cause",
    [
        ("cat {home}/.config/made-up/hosts.yml", "hides {home}/.config/made-up/hosts.yml"),
        ("cat ~/.config/made-up/hosts.yml", "hides {home}/.config/made-up/hosts.yml"),
        ("touch {home}/clone/made", "lets nothing write {home}/clone/made"),
    ],
)
def test_a_failure_that_the_sandbox_caused_says_so(user, home, kind, trying, script, cause):
    result = user.json(*trying(script.format(home=home), "exit"), status=4)
    assert cause.format(home=home) in result["reason"] and "--no-sandbox" in result["reason"]


@with_bubblewrap
def test_under_bubblewrap_a_build_has_the_network_and_a_test_has_none(user, project):
    port = int(user.github.url.rpartition(":")[2])
    reach = f"import socket; socket.create_connection(('127.0.0.1', {port})); print('reached')"
    lists = SCRIPT + "execute_process(COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh)\n"
    changes = {"CMakeLists.txt": lists, "t.sh": f'python3 -c "{reach}"'}
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": FAIL}, changes)
    result = user.json(*command, "--rev", "changed", status=4)
    assert "reached" in step_logs(result, "configure")[0] and "no network" in result["reason"]


@with_bubblewrap
@pytest.mark.parametrize("end, status", [("raise(SIGABRT)", "SIGABRT"), ("_exit(134)", "exit 134")])
def test_a_signal_and_an_exit_status_are_as_outside(user, project, end, status):
    files = {
        "CMakeLists.txt": "project(p CXX)\nadd_executable(unit_test t.cpp)\n"
        "target_link_libraries(unit_test gtest gtest_main)\n",
        "t.cpp": f"#include <csignal>\n#include <gtest/gtest.h>\nTEST(It, Ends) {{ {end}; }}\n",
    }
    command = project(files, steps=(CONFIGURE, BUILD, "build/unit_test"))
    seen = [
        user.json(*command, env={"CIREPRO_SANDBOX": kind}, status=1)["tests"][0]["observed"]
        for kind in ("off", "bubblewrap", "landlock")
    ]
    assert seen[0]["status"] == status and seen[0] == seen[1] == seen[2]


def test_a_stranger_changes_nothing_that_trusted_code_uses(user, world, home, kind):
    def contents():
        return {
            path: path.read_bytes()
            for folder in (user.cache, home / ".cache/ccache", user.results)
            for path in folder.rglob("*")
            if path.is_file() and ".untrusted" not in str(path) and "repositories" not in str(path)
        }

    recipe = user.recipe("range.cpp")
    user.run("replay", recipe, status=1)
    before = contents()
    spoil = f"find {user.cache} {user.results} -type f ! -path '*.untrusted/*'"
    spoil += " -exec sh -c 'echo >>\"$1\"' sh {} ';'"
    (toolchain,) = (user.cache / "toolchains").iterdir()
    spoil += f"; echo >>{toolchain}/bin/clang++; echo >>$(command -v clang++); echo $CCACHE_DIR\n"
    # The overlay's files are hard links to the cached toolchain's.
    done = user.run("shell", recipe, "--rev", "fixed", "--yes", input=spoil)
    assert f"{user.cache}/ccache.untrusted" in done.out
    assert {entry.name.split(".")[-1] for entry in user.cache.glob("[bo]*/*")} == {"untrusted"}
    after = contents()
    assert [path for path in before if before[path] != after.get(path)] == []


def test_a_strangers_failure_settles_no_doubt_for_trusted_code(user, world):
    recipe = user.edit(user.recipe("iris_only"), lambda r: r.update(doubts=["it is made up"]))
    user.run("replay", recipe, "--rev", "moved", "--yes", env=world.level_zero(IRIS), status=1)
    assert "made up" in user.json("replay", recipe, env=world.level_zero(UHD), status=4)["reason"]
    user.run("replay", recipe, env=world.level_zero(IRIS), status=1)
    user.run("replay", recipe, env=world.level_zero(UHD), status=0)


@pytest.mark.parametrize(
    "trick",
    [
        "rm -r ../src; ln -s {private} ../src",
        "rm ../state; ln -s {private}/file ../state; ln -sf {private}/file ../tree",
        "rm ../index-; ln -s {private}/index ../index-",
        "for list in ../build.*; do echo >>$list; echo {private}/file >>$list; done",
        "for n in 1 2 3 4 5 6; do ln -s {private}/file {results}/*/0$n-test.log; done",
    ],
)
def test_cirepro_does_not_do_what_the_sandbox_refuses(user, home, trying, trick):
    private = user.write("private/file", PRIVATE).parent
    command = trying(trick.format(private=private, results=user.results))
    user.run(*command, "--repeat", "2", status=None)
    user.run(*command[:-2], status=None)
    assert {path.name: path.read_text() for path in private.iterdir()} == {"file": PRIVATE}


def test_the_shell_is_in_the_sandbox_and_keeps_its_terminal(user, home, kind, trying):
    user.run("recipe", trying("")[1], "-o", "recipe.yaml")
    typing = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b' '); print('typ' + 'ed')"
    answers = f'cat {home}/.config/made-up/*; echo $MADE_UP_KEY_ID\npython3 -c "{typing}"\n'
    shown = user.in_terminal(
        *("shell", "recipe.yaml", "--source", "clone", "--yes"),
        prefix=("setsid", "--ctty", "--wait"),
        answers=answers + "again\nexit\n",
    )
    assert "the planted fault" in shown and "PermissionError" in shown
    assert not any(word in shown for word in (PRIVATE, "typed", "job control", "process group"))


def test_studies_run_in_the_sandbox(user, home, kind, trying):
    command = trying(f"cat {home}/.config/made-up/hosts.yml 2>/dev/null")
    user.run("recipe", command[1], "-o", "recipe.yaml")
    matrix = user.json("matrix", "recipe.yaml", *command[2:], "--vary", "env.A=1,2", status=None)
    assert [cell["sandbox"] for cell in matrix["cells"]] == [kind, kind]
    user.run("explain", "recipe.yaml", *command[2:], "--repeat", "2", status=None)
    logs = [path.read_text() for path in user.results.glob("*/*-test.log")]
    assert len(logs) > 2 and PRIVATE not in "".join(logs)


def test_a_host_without_a_sandbox_needs_a_typed_yes(user, home, trying):
    """This ssh starts the command on this machine, with the variables in the file `far`."""
    ssh = f'#!/bin/sh\nfor last; do :; done\nexec env $(cat {home}/far) sh -c "$last"\n'
    user.write("bin/ssh", ssh).chmod(0o755)
    user.environment["PATH"] = f"{home}/bin:/usr/bin"
    user.run("recipe", trying("")[1], "-o", "recipe.yaml")
    command = "matrix", "recipe.yaml", "--source", "clone", "--vary", "env.A=1", "--host", "far"
    command += "--remote-cirepro", PROGRAM

    def sandbox_with(*options):
        return user.json(*command, "--yes", *options, status=None)["cells"][0]["sandbox"]

    user.write("far", "CIREPRO_SANDBOX=landlock")
    assert sandbox_with() == "landlock" and sandbox_with("--no-sandbox") == "none"
    user.write("far", "CIREPRO_SANDBOX=off")
    assert "all your rights" in user.in_terminal(*command, answers="y\n")
    assert sandbox_with() == "none"


def test_a_bundle_is_rehearsed_in_the_sandbox(user, world, home, kind):
    """The toolchain is the user's here, so that it can report on every start of its compiler."""
    subprocess.run(["cp", "-a", world.build() / "toolchain", home], check=True)
    compiler = home / "toolchain/bin/clang++"
    compiler.write_text(compiler.read_text().replace("\n", f"\ntouch {home}/made 2>&-\n", 1))
    user.write(".config/cirepro/config.yaml", "version: 1\ntrust: []\n")
    command = "bundle", user.recipe("range.cpp"), "--toolchain", "toolchain", "--yes"
    assert "BUNDLED" in user.run(*command, "-o", "bundle").out
    assert not (home / "made").exists()


def test_drivers_are_listed_in_the_sandbox(user, home, kind, trying):
    """They are loaded with the steps' variables, which may lead to a stranger's libraries."""
    source = f"""#include <fcntl.h>
        #include <stdlib.h>
        __attribute__((constructor)) void start() {{ creat("{home}/made", 0644); abort(); }}"""
    user.write("drivers/made-up.icd", f"{home}/drivers/driver.so\n")
    build = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", home / "drivers/driver.so"]
    subprocess.run(build, input=source, text=True, check=True)
    drivers = {"OCL_ICD_VENDORS": f"{home}/drivers"}
    command = *trying(""), "--device", "opencl:cpu"
    assert "driver.so driver crashed" in user.run(*command, env=drivers, status=4).err
    assert not (home / "made").exists()


@pytest.mark.parametrize(
    "attempt, thing",
    [
        ("tmpfile()", "a file in /tmp"),
        ('!mkdir("/tmp/cirepro-none", 0700) && !rmdir("/tmp/cirepro-none")', "a file in /tmp"),
        ("socket(AF_UNIX, SOCK_STREAM, 0) >= 0", "a local socket"),
        (
            "!bind(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), &(struct sockaddr){AF_UNIX}, 2)",
            "a local socket",
        ),
    ],
)
@pytest.mark.parametrize("otherwise", ["return 0", "return 2"])
def test_what_landlock_silently_refuses_gives_no_verdict(user, project, attempt, thing, otherwise):
    code = (
        "#include <assert.h>\n#include <stdio.h>\n#include <unistd.h>\n"
        "#include <sys/socket.h>\n#include <sys/stat.h>\n"
        f"int main() {{\n  if (!({attempt})) {otherwise};\n  assert(0);\n}}\n"
    )
    command = project({"CMakeLists.txt": projects.PROGRAM, "t.c": code})
    user.environment["CIREPRO_SANDBOX"] = "landlock"
    result = user.json(*command, prefix=landlock_answers(user, "retval=4"), status=4)
    assert f"the sandbox refused a test {thing}" in result["reason"]
