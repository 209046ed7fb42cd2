"""The debugging loop of a job whose tests were compiled in one pass of lit and run in another."""

import subprocess

from harness import families
from harness.history import edit
from harness.user import differences

FLAG, MISSING = "Split/device_flag.cpp", "Split/missing_binary.cpp"


def recipe_of(user, test, **options):
    user.run("recipe", families.publish_precommit(user, test, **options), "-o", "recipe.yaml")
    return user.home / "recipe.yaml"


def run_script(user, toolchain):
    environment = {"PATH": "/usr/bin:/bin"} | user.world.opencl("pocl")
    command = [user.home / "out/run.sh", toolchain]
    return subprocess.run(command, env=environment, cwd="/", capture_output=True).returncode


def test_again_compiles_the_edit_as_the_build_job_would(user):
    """Only a build-only pass makes HAS_DEVICE 0."""
    source = f"{user.cache}/tests/*/src/sycl/test-e2e/{FLAG}"
    typed = (
        "again; echo first=$?\n"
        f"sed -i 's/(HAS_DEVICE)/(!HAS_DEVICE)/' {source}; again; echo then=$?\n"
        f"sed -i '$a typo' {source}; again; echo last=$?\n"
    )
    done = user.run("shell", recipe_of(user, FLAG), input=typed)
    assert "-DHAS_DEVICE=0" in done.out.splitlines()[0]
    assert "first=134" in done.out and "then=0" in done.out and "last=1" in done.out


def test_gdb_has_the_symbols_of_a_split_job(user, kit):
    edit(kit[1], "bin/clang++", "-gdwarf-4", "")
    done = user.run("shell", recipe_of(user, FLAG), *kit, "--gdb", input="info line main\nquit\n")
    assert 'device_flag.cpp" starts at' in done.out


def test_a_bundle_has_both_passes(user, world):
    toolchain = world.build() / "toolchain"
    user.run("bundle", recipe_of(user, FLAG), "-o", "out")
    assert run_script(user, toolchain) == 1
    edit(user.home, "out/src/device_flag.cpp", "(HAS_DEVICE)", "(!HAS_DEVICE)")
    assert run_script(user, toolchain) == 0


def test_a_missing_binary_is_bundled_as_its_compile_error(user, world):
    toolchain = world.build() / "toolchain"
    made = user.json("bundle", recipe_of(user, MISSING), "-o", "out")
    assert "no device to build for" in made["signature"] and run_script(user, toolchain) == 1


def test_only_a_missing_binary_is_built_for_other_devices(user):
    user.write("sdk/bin/nvcc", "#!/bin/sh\n").chmod(0o755)
    with_cuda = {"PATH": f"{user.home}/sdk/bin:/usr/bin:/bin"}

    def targets(recipe, *options):
        script = user.run("replay", recipe, *options, "--dry-run", env=with_cuda).out
        (line,) = (line for line in script.splitlines() if "test-mode=build-only" in line)
        return line.split("sycl_build_targets=")[1].split()[0].strip("'")

    recipe = recipe_of(user, FLAG, kept=False)
    result = user.json("replay", recipe, env=with_cuda, status=1)
    assert differences(result)["lit.sycl_build_targets"]["local"] == "spir"
    assert targets(recipe, "--device", "cuda:gpu") == "nvidia"
    user.edit(recipe, lambda it: it["failures"][0].update(kind="check", status="exit 127"))
    assert targets(recipe) == "spir;nvidia"


def test_an_edit_is_not_held_against_a_failure_of_cis_binaries(user, world):
    """The log hides how CI's binary differs, so any build here passes, edited or not."""
    preview = "Split/preview.cpp"
    build = families.precommit_build(world)
    log = (build / "job.log").read_text().replace("test-preview-mode=True", "dump_ir=False")
    families.publish_toolchain(user, user.write("build.log", log))
    user.github.add_artifact("e2e_bin_preview", (build / "e2e_bin_preview.zip").read_bytes())
    job = families.run_only_job(world, preview, "opencl:cpu", "e2e_bin_preview", "")
    url = user.github.add_job("E2E", job)
    user.run("run", url, "--yes", status=1)

    path = f"sycl/test-e2e/{preview}"
    first = "// RUN: %{build} -o %t.out\n"
    patch = user.write("idle.patch", f"--- a/{path}\n+++ b/{path}\n@@ -1 +1,2 @@\n+//\n {first}")
    result = user.json("run", url, "--patch", patch, "--yes", status=4)
    assert "unchanged tree passes here too" in result["reason"]
