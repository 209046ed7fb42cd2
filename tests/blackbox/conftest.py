import functools
import shutil

import pytest

from harness import dpcpp
from harness.history import edit, git
from harness.projects import run_in_ci
from harness.thrift import new_home
from harness.user import User
from harness.world import World


def pytest_itemcollected(item):
    for fixture, marker in (("podman", "container"), ("browser", "browser")):
        if fixture in item.fixturenames:
            item.add_marker(marker)


@pytest.fixture(scope="session")
def world():
    return World()


@pytest.fixture
def home():
    """Short, so that sockets fit in it, and open to other users, whom some tests become."""
    directory = new_home()
    directory.chmod(0o755)
    yield directory
    shutil.rmtree(directory, ignore_errors=True)


@pytest.fixture
def user(world, home):
    someone = User(world, home)
    yield someone
    someone.github.stop()


@pytest.fixture
def project(user):
    return functools.partial(run_in_ci, user)


@pytest.fixture
def user_of_dpcpp(world, home):
    """Someone with a real DPC++, whose repository has the real SYCL tests."""
    someone = User(world, home, dpcpp.repository(world))
    someone.environment |= dpcpp.cpu_driver()
    someone.github.head = git(someone.github.clone, "rev-parse", "real")
    yield someone
    someone.github.stop()


@pytest.fixture
def kit(world, home):
    """CI's toolchain, with a compiler that adds a line to `compiles` each time that it compiles."""
    shutil.copytree(world.build() / "toolchain", home / "kit", symlinks=True)
    counting = f'echo "$*" >>{home}/compiles\nexec "$root'
    edit(home / "kit", "bin/clang++", 'exec "$root', counting)
    edit(home / "kit", "bin/clang++", " -w ", " -w $MINIATURE_OPTION ")
    return "--toolchain", home / "kit"
