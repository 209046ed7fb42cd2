"""The files that earlier releases saved open whole, and their recipes still reproduce."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from harness import families
from harness.history import git
from harness.projects import SCRIPT
from harness.world import IRIS

FORMATS = Path(__file__).parent.parent / "formats"


def saved(name):
    return yaml.safe_load((FORMATS / name).read_text())


def replay_whole(user, name, *options, status=1, **settings):
    """Replays a saved recipe, and holds the recipe that the result shows to the file."""
    result = user.json("replay", FORMATS / name, "--yes", *options, status=status, **settings)
    restored = ("overrides", "overrides_key")
    wanted = {key: value for key, value in saved(name).items() if key not in restored}
    assert yaml.safe_load(result["recipe"]) == wanted | {"release": result["release"]}
    return result


def local(result, factor):
    (value,) = (row["local"] for row in result["setup"] if row["factor"] == factor)
    return value


@pytest.fixture
def upgrader(user, world):
    """A user whose clone, CI job and state directory are as they were under the last release."""
    git(user.home, "clone", "--quiet", world.clone, "llvm")
    user.failed_job()
    shutil.copytree(FORMATS / "state-2", user.results.parent)
    for path in user.results.parent.glob("overrides/*"):
        path.write_text(path.read_text().replace("/home/user", str(user.home)))
    return user


def test_a_recipe_with_most_fields_reproduces_under_its_profile_and_settings(upgrader, world, home):
    for name, path in (("profile", "profiles/profile-2.yaml"), ("config", "config.yaml")):
        upgrader.write(f".config/cirepro/{path}", (FORMATS / f"{name}-2.yaml").read_text())
    result = replay_whole(upgrader, "recipe-2.yaml", env=world.level_zero(IRIS))
    # Its last failure only holds the fields that the three real ones lack.
    assert [test["match"] for test in result["tests"]] == ["signature"] * 3 + [None]
    assert local(result, "toolchain") == "artifact sycl_linux_sprod_shared"
    assert {f"{home}/llvm", "SYCL_X=1", "--timeout"} <= set(result["typed"])


def test_a_split_jobs_recipe_still_runs_cis_own_binaries(user):
    families.publish_precommit(user, "Split/device_flag.cpp")
    result = replay_whole(user, "recipe-2-split.yaml")
    assert result["match"] == "signature" and local(result, "test-binaries") == "artifact e2e_bin"


def test_a_ctest_recipe_reproduces_and_so_does_its_comment(user, world):
    source = ("--source", world.clone)
    assert replay_whole(user, "recipe-2-ctest.yaml", *source)["match"] == "signature"
    comment = FORMATS / "comment-2.md"
    assert user.json("replay", comment, *source, "--yes", status=1)["match"] == "signature"


def test_an_obstacle_is_still_the_reason(user):
    name = "recipe-2-obstacle.yaml"
    assert replay_whole(user, name, status=4)["reason"] == saved(name)["obstacle"]


@pytest.mark.parametrize("name", ["result-2.json", "matrix-2.json"])
def test_a_result_opens_whole(user, name):
    content = json.loads((FORMATS / name).read_text())
    assert contains(user.json("compare", FORMATS / name)["cells"], content.get("cells", [content]))


def test_a_matrix_file_gives_the_cells_that_it_gave(user):
    matrix = ("--matrix", FORMATS / "matrix-file-2.yaml", "--dry-run")
    plans = user.run("matrix", FORMATS / "issue-2.md", *matrix).out
    cells = [dict(re.findall(r"(\S+)=(\S+)", line)) for line in re.findall("# cell: .*", plans)]
    before = json.loads((FORMATS / "matrix-2.json").read_text())["cells"]
    assert cells == [cell["factors"] for cell in before]


def test_a_matrix_file_asks_slurm_for_what_it_says(user, home):
    user.write("bin/sinfo", "#!/bin/sh\n").chmod(0o755)
    user.write("bin/sbatch", '#!/bin/sh\n{ echo "$@"; cat; } >>asked\nexit 1\n').chmod(0o755)
    matrix = ("--matrix", FORMATS / "matrix-file-2-slurm.yaml", "--yes")
    path = {"PATH": f"{home}/bin:/usr/bin"}
    user.run("matrix", FORMATS / "recipe-2-ctest.yaml", *matrix, env=path, status=None)
    asked = (home / "asked").read_text()
    for words in ("--partition=gpu", "--constraint=dg2", "--gres=gpu:1", "/opt/cirepro/bin/"):
        assert words in asked


def test_a_recipe_finds_the_patch_that_it_was_saved_with(upgrader, home):
    upgrader.write("llvm/sycl/ReleaseNotes.txt", "edited\n")
    git(home / "llvm", "diff", f"--output={home}/change.patch")
    result = replay_whole(upgrader, "recipe-2-patched.yaml")
    assert f"{home}/change.patch" in result["typed"] and result["changed"]


def test_a_bug_report_has_what_the_old_studies_found(upgrader):
    command = ("replay", FORMATS / "issue-2.md", "--yes", "--issue", "-")
    report = upgrader.run(*command, status=1).out
    for finding in (
        "1 of 4 earlier runs",
        "Make the commit 'culprit'",
        "Needs clang and --no-assertions",
        "Fails on every cell where compiler is clang",
    ):
        assert finding in report and finding in (FORMATS / "issue-2.md").read_text()


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


def test_a_version_1_recipe_and_profile_open_whole(user, world):
    user.write(".config/cirepro/profiles/profile-1.yaml", (FORMATS / "profile-1.yaml").read_text())
    user.write(".config/cirepro/config.yaml", (FORMATS / "config-1.yaml").read_text())
    result = user.json(
        "replay",
        FORMATS / "recipe-1.yaml",
        "--rev",
        "broken",
        "--toolchain",
        world.build() / "toolchain",
        "--yes",
        status=None,
    )
    again = yaml.safe_load(result["recipe"])
    assert again.pop("release") and again == yaml.safe_load((FORMATS / "recipe-1.yaml").read_text())
    assert result["verdict"] == "reproduced"
    assert (
        user.json("replay", FORMATS / "recipe-1.yaml", "--rev", "moved", status=5)["error"]["code"]
        == "consent"
    )


@pytest.mark.parametrize("name", ["result-1.json", "matrix-1.json"])
def test_a_version_1_result_opens_whole(user, name):
    saved = yaml.safe_load((FORMATS / name).read_text())
    cells = saved.get("cells", [saved])
    assert contains(user.json("compare", FORMATS / name)["cells"], cells)


def test_a_recipe_of_an_earlier_release_finds_the_options_that_it_was_saved_with(user, project):
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": "false"})
    result = user.json(*command, status=1)
    earlier = re.sub(r"(?m)^release: .*\n", "", result["recipe_as_run"])
    name = hashlib.sha256(earlier.encode()).hexdigest()
    assert (user.results.parent / "overrides" / name).exists()
    user.run("replay", user.write("earlier.yaml", earlier), "--yes", status=1)


def unset(value, names):
    return dict.fromkeys(names.split(), value)


FIRST_OVERRIDES = (
    unset(None, "source rev patch toolchain from nightly compiler device driver kernel_cache")
    | unset(False, "working_tree keep_tests own_build container exact yes survey")
    | unset([], "options without unset checks")
    | unset(0, "emulate_devices repeat stress enough budget timeout jobs")
    | {"environment": {}}
)
SECOND_OVERRIDES = (
    FIRST_OVERRIDES
    | unset(None, "simulate load cores heap compiled")
    | unset(False, "alone until_fail list_earlier yes_typed toolchain_varied")
    | unset(False, "exploring visited debug_info")
    | unset([], "after beside unverified")
)


@pytest.mark.parametrize("overrides", [FIRST_OVERRIDES, SECOND_OVERRIDES], ids=["first", "second"])
def test_a_cell_that_an_earlier_release_sends_is_run(user, project, overrides):
    first = user.json(*project({"CMakeLists.txt": SCRIPT, "t.sh": "false"}), status=1)
    asked = {"source": str(user.home / "clone"), "repeat": 5, "enough": 2, "yes": True}
    request = {
        "version": 1,
        "recipe": first["recipe"],
        "overrides": overrides | asked,
        "place": unset(None, "host partition constraint gres program") | {"slurm": False},
        "factors": {},
    }
    result = json.loads(user.run("cell", input=json.dumps(request)).out)
    assert (result["verdict"], result["runs"]) == ("reproduced", 2)

    request["overrides"]["unheard_of"] = True
    refusal = json.loads(user.run("cell", input=json.dumps(request), status=2).out)
    assert refusal["error"]["code"] == "incompatible"
