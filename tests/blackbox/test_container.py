"""--container."""

import os
import subprocess
import tarfile

import pytest

from harness.projects import BUILD, CONFIGURE, SCRIPT
from harness.user import differences, step_logs, wait_until
from harness.world import IRIS

CONTAINERS_CONF = """
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "none"
volumes = ["/usr:/usr:ro", "/etc/alternatives:/etc/alternatives:ro",
           "/etc/ld.so.cache:/etc/ld.so.cache:ro", "{icd}:/etc/OpenCL/vendors:ro"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = "{home}/engine"
"""


@pytest.fixture
def podman(user, world, home):
    """Runs podman, which has an image that is only links into the /usr that it lends."""
    icd = world.opencl("pocl")["OCL_ICD_VENDORS"]
    user.environment |= {
        "CONTAINERS_CONF": str(
            user.write("containers.conf", CONTAINERS_CONF.format(home=home, icd=icd))
        ),
        "CONTAINERS_STORAGE_CONF": str(
            user.write(
                "storage.conf",
                f'[storage]\ndriver = "vfs"\nrunroot = "{home}/run"\ngraphroot = "{home}/images"\n',
            )
        ),
        "PATH": "/usr/bin:/usr/sbin",
    }
    with tarfile.open(home / "image.tar", "w") as image:
        for name in ("bin", "lib", "lib64", "tmp"):
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname, entry.mode = (
                (tarfile.DIRTYPE, "", 0o1777)
                if name == "tmp"
                else (tarfile.SYMTYPE, f"usr/{name}", 0o777)
            )
            image.addfile(entry)

    def podman(*arguments):
        return subprocess.run(
            ["podman", *arguments],
            env=user.environment,
            cwd=home,
            check=True,
            text=True,
            capture_output=True,
        ).stdout

    podman("import", "image.tar", "localhost/ci:test")
    return podman


@pytest.mark.parametrize("end, status", [("raise(SIGABRT)", "SIGABRT"), ("_exit(134)", "exit 134")])
def test_a_test_ends_in_a_container_as_it_does_outside(user, project, podman, end, status):
    files = {
        "CMakeLists.txt": "project(p CXX)\nadd_executable(unit_test t.cpp)\n"
        "target_link_libraries(unit_test gtest gtest_main)\n",
        "t.cpp": "#include <csignal>\n#include <gtest/gtest.h>\n"
        f"TEST(It, Ends) {{ {end}; }}\n",
    }
    command = project(files, steps=(CONFIGURE, BUILD, "build/unit_test"))
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.update(image="localhost/ci:test"))
    proxy = {"ftp_proxy": "http://name:secret@127.0.0.1:9"}
    outside = user.json("replay", recipe, *command[2:], status=1)
    inside = user.json("replay", recipe, *command[2:], "--container", env=proxy, status=1)
    (there,), (here,) = inside["tests"], outside["tests"]
    assert there["observed"]["signature"] == here["observed"]["signature"]
    assert there["observed"]["status"] == here["observed"]["status"] == status
    assert "Abort" not in there["output"]
    (variables,) = step_logs(inside, "container")
    assert "HOME=" in variables and "secret" not in variables


def test_the_tests_in_an_image_get_its_onetbb(user, project, podman):
    script = user.write("vars.sh", 'export LD_LIBRARY_PATH="/tbb/lib:$LD_LIBRARY_PATH"\n')
    settings = user.home / "containers.conf"
    volume = f'volumes = ["{script}:/opt/runtimes/oneapi-tbb/env/vars.sh:ro", '
    settings.write_text(settings.read_text().replace("volumes = [", volume))
    test = 'echo "libraries in $LD_LIBRARY_PATH"; false'
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": test})
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.update(image="localhost/ci:test"))
    result = user.json("replay", recipe, *command[2:], "--container", status=None)
    assert "/tbb/lib" in result["tests"][0]["output"]


def test_cis_steps_find_their_own_path_in_an_image(user, project, podman):
    script = "cat /__w/llvm/llvm/src/words; exit 1"
    files = {"CMakeLists.txt": SCRIPT, "t.sh": script, "words": "error: seen at CI's path"}
    command = project(files)
    user.run("recipe", "job.log", "-o", "recipe.yaml")

    def move(recipe):
        recipe["image"], recipe["steps"]["workspace"] = "localhost/ci:test", "/__w/llvm/llvm"

    recipe = user.edit(user.home / "recipe.yaml", move)
    replay = "replay", recipe, *command[2:], "--container", "--from", "steps"
    result = user.json(*replay, status=None)
    assert result["sandbox"] == "container" and "seen at CI's path" in result["tests"][0]["output"]


def test_cis_steps_get_their_packages_in_a_copy_of_the_image(user, project, podman):
    manager = user.write("apt-get", '#!/bin/sh\n[ $(id -u) = 0 ] && echo "error: $2" >/package\n')
    manager.chmod(0o755)
    settings = user.home / "containers.conf"
    volume = f'volumes = ["{manager}:/usr/bin/apt-get:ro", '
    settings.write_text(settings.read_text().replace("volumes = [", volume))
    install = {"name": "install", "run": "sudo -E apt-get install 'a b'"}
    steps = install, "cat /package || echo error: none; exit 1"
    command = project({}, steps=steps, stand_ins={"install": ""})
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.update(image="localhost/ci:test"))
    replay = "replay", recipe, *command[2:], "--container", "--from", "steps"
    for installs in (True, False):
        result = user.json(*replay, status=None)
        assert "error: a b" in result["tests"][0]["output"]
        assert bool(step_logs(result, "packages")) == installs
        assert not any(note.startswith("skipped") for note in result["notes"])
    assert not podman("ps", "--all", "--quiet")


def test_podman_runs_the_plan_in_an_image(user, world, home, podman):
    recipe = user.edit(user.recipe(), lambda r: r.update(image="localhost/ci:test"))
    assert user.json("replay", recipe, "--container", status=5)["error"]["code"] == "consent"

    result = user.json(
        "replay",
        recipe,
        "--container",
        "--yes",
        "--from",
        "source",
        env=world.level_zero(IRIS),
        status=1,
    )
    (image,) = (row["local"] for row in result["setup"] if row["factor"] == "image")
    assert image.split("@sha256:")[1] in podman(
        "image", "inspect", "localhost/ci:test"
    ) and "image" not in differences(result)
    assert (
        result["device"]["backend"] == "opencl"
        and "container=podman" in step_logs(result, "container")[0]
    )
    inside = user.run(
        "shell",
        recipe,
        "--container",
        "--yes",
        input=f"id -u; ls {home}/recipe.yaml || echo hidden",
    ).out
    assert inside.split()[-2:] == [str(os.getuid()), "hidden"]

    hanging = user.start("replay", recipe, "--container", "--yes", "--test", "Basic/hang.cpp")
    wait_until(
        lambda: any(line.strip().endswith("hang.cpp.tmp.out") for line in user.processes().values())
    )
    hanging.terminate()
    user.finish(hanging, 130)
    assert not podman("ps", "--quiet")
