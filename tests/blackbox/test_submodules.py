"""Submodules: from the user's clone, from the server, and never from where a stranger says."""

import re
import subprocess
from urllib.parse import urlsplit

import pytest

from harness.github import GitHub, Server
from harness.history import git
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, PROGRAM

LOCALLY = ("-c", "protocol.file.allow=always")
ASSERTS = "#include <assert.h>\nint main() { assert(%s); }\n"
LISTS = HEAD + "add_test(NAME t COMMAND sh ${CMAKE_SOURCE_DIR}/vendor/library/inner/t.sh)\n"


def commit(directory):
    git(directory, "add", "--all")
    git(directory, "commit", "--quiet", "--message", "More")


def add_submodule(parent, source, path, url):
    git(parent, *LOCALLY, "submodule", "add", "--quiet", source, path)
    git(parent, *LOCALLY, "submodule", "update", "--quiet", "--init", "--recursive")
    git(parent, "config", "--file", ".gitmodules", f"submodule.{path}.url", url)


@pytest.fixture
def server(user, home):
    """Serves each repository in the home as other/NAME."""

    def answer(request):
        address = urlsplit(request.path)
        name, path = re.fullmatch(r"/\w+/(\w+)(?:\.git)?(.*)", address.path).groups()
        if not (home / name).is_dir():
            return request.send(404, b"")
        GitHub.serve_git(request, home / name, path, address.query)

    serving = Server(answer)
    user.environment["GITHUB_SERVER_URL"] = serving.url
    yield serving
    serving.stop()


@pytest.fixture
def command(user, home, project, server):
    """The project has vendor/library, which has `inner`, whose script is the test that fails."""
    for name in ("inner", "library", "clone"):
        git(home, "init", "--quiet", name)
    user.write("inner/t.sh", "echo error: the answer is wrong\nexit 1\n")
    commit(home / "inner")
    add_submodule(home / "library", home / "inner", "inner", "../inner")
    commit(home / "library")
    add_submodule(home / "clone", home / "library", "vendor/library", "../../other/library.git")
    locally = f"git -c submodule.vendor/library.url={home}/library {' '.join(LOCALLY)}"
    checkout = f"{locally} -C src submodule update --init --recursive"
    arguments = project({"CMakeLists.txt": LISTS}, steps=(checkout, CONFIGURE, BUILD, CTEST))
    assert "the answer is wrong" in (home / "job.log").read_text()
    return arguments


def without_submodules(home):
    git(home, "clone", "--quiet", "clone", "plain")
    return "--source", "plain"


def test_the_clone_lends_them_without_a_network(user, home, command, server):
    user.run(*command, status=1)
    git(home / "clone/vendor/library", "submodule", "deinit", "--quiet", "--all", "--force")
    user.run(*command, status=1)
    assert not server.requests


def test_they_are_fetched_once(user, home, command, server):
    source = without_submodules(home)
    user.run(*command, *source, status=1)
    assert server.count("/other/library.git/") and server.count("/other/inner.git/")
    server.requests.clear()
    user.run(*command, *source, status=1)
    assert not server.requests


def test_a_script_checks_them_out(user, home, command):
    plan = user.run(*command, *without_submodules(home), "--dry-run").out
    done = subprocess.run(
        ["sh", "-c", plan], cwd=home, env=user.environment, text=True, capture_output=True
    )
    assert "the answer is wrong" in done.stdout, done.stderr


def test_a_fix_inside_one_is_tested_and_then_undone(user, home, command):
    user.write("clone/vendor/library/inner/t.sh", "exit 0\n")
    user.run(*command, "--working-tree", status=0)
    user.run(*command, status=1)


def test_a_stranger_chooses_no_host_and_no_program(user, home, command):
    elsewhere = Server(lambda request: request.send(404, b""))
    source = without_submodules(home)
    (home / "library").rename(home / "private")

    def replay_with(status, **settings):
        for key, value in settings.items():
            git(home / "plain", "config", "-f.gitmodules", f"submodule.vendor/library.{key}", value)
        commit(home / "plain")
        return user.json(*command, *source, "--rev", "HEAD", status=status)

    for url in (f"{elsewhere.url}/other/library.git", home / "private", "ext::sh -c touch% made"):
        reason = replay_with(4, url=url, update="!touch made")["reason"]
        assert "vendor/library" in reason and "fetches only from" in reason
    assert "git submodule update" in replay_with(4, url="../../other/absent")["reason"]
    assert not any("submodule" in note for note in replay_with(None, update="none")["notes"])
    elsewhere.stop()
    assert not elsewhere.requests and not list(home.rglob("made"))


def test_without_one_only_the_same_failure_counts(user, home, project):
    """CI did not check it out either, and it cannot be had."""
    command = project({"CMakeLists.txt": PROGRAM, "t.c": ASSERTS % "1 > 2"})
    clone = home / "clone"
    user.write("clone/.gitmodules", '[submodule "s"]\npath = s\nurl = /nowhere\n')
    (clone / "s").mkdir()
    git(clone, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},s")
    commit(clone)
    assert "s/ is missing" in user.json(*command, "--rev", "HEAD", status=1)["notes"][0]
    user.write("clone/t.c", ASSERTS % "3 == 4")
    assert "s/ is missing" in user.json(*command, "--working-tree", status=4)["reason"]
    # The failure has shown without it, which lifts the doubt on a pass.
    user.write("clone/t.c", ASSERTS % "1 < 2")
    user.run(*command, "--working-tree", status=0)
