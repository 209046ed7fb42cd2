"""What lit's configuration asks of the compiler is remembered, until its answer may change."""

import pytest

from harness.history import edit, git

CONFIG = "sycl/test-e2e/lit.cfg.py"

# In the ways of upstream's configuration. It goes on only if both probes succeed.
PROBES = """
os.chdir(config.test_exec_root)
with open("probe.cpp", "w") as file:
    file.write("#include <kit/sdk.h>\\nint main() { return SDK; }\\n")
status, _ = subprocess.getstatusoutput(f"{config.dpcpp_compiler} -fsycl probe.cpp")
other = subprocess.Popen(
    [config.dpcpp_compiler, "-x", "c", "-", "-S", "-o", os.devnull],
    stdin=subprocess.PIPE,
    stderr=subprocess.PIPE,
)
other.communicate(input=b"int probe;")
if status or other.wait() or subprocess.call("./a.out"):
    lit_config.fatal("there is no SDK")
"""


@pytest.fixture
def replay(user, world, kit):
    """Replays a failure whose suite has probes, and returns how many of them were compiled."""
    git(user.home, "clone", "--quiet", "--branch", "broken", world.clone, "clone")
    with open(user.home / "clone" / CONFIG, "a") as config:
        config.write(PROBES)
    user.write("kit/include/kit/sdk.h", "#define SDK 0\n")
    command = "replay", user.recipe("range.cpp"), *kit, "--source", "clone", "--working-tree"

    def run(*options, status=1):
        user.write("compiles", "")
        user.run(*command, *options, status=status)
        lines = (user.home / "compiles").read_text()
        return lines.count("probe.cpp") + lines.count("-S")

    return run


def test_probes_are_paid_once_until_something_changes(user, replay):
    assert [replay(), replay()] == [2, 0]
    assert replay("--env", "MINIATURE_OPTION=-O1") == 2

    user.write("kit/include/kit/sdk.h", "#error the SDK is broken\n")
    assert [replay(status=4), replay(status=4)] == [2, 0]
    edit(user.home / "clone", CONFIG, "#include <kit/sdk.h>", "#define SDK 0")
    assert replay() == 1


def test_a_probe_that_met_a_full_disk_is_tried_again(user, replay):
    full = f"test -e {user.home}/full && echo No space left on device >&2 && exit 1"
    edit(user.home / "kit", "bin/clang++", 'exec "$root', f'{full}\nexec "$root')
    user.write("full", "")
    replay(status=4)
    (user.home / "full").unlink()
    assert replay() == 2


def test_unverified_code_has_answers_of_its_own(user, replay):
    replay()
    (trusted,) = user.cache.glob("probes/*")
    answers = {path: path.read_text() for path in trusted.iterdir()}
    with open(user.home / "clone" / CONFIG, "a") as config:
        config.write(f"os.system('touch {trusted}/made')\n")
    git(user.home / "clone", "commit", "--quiet", "--all", "--message", "Probe")
    replay("--yes")
    assert {path: path.read_text() for path in trusted.iterdir()} == answers
    assert len(list(user.cache.glob("probes/*.untrusted/*"))) == 2
