"""Building less than the whole: overlays on a prebuilt toolchain, and only a test's own tools."""

import shutil
import subprocess

import pytest

from harness.github import tarball
from harness.history import FIX, edit, git
from harness.user import differences, step_logs
from harness.world import ARTIFACT, BUILD_JOB, E2E_JOB, IRIS, ROOT, STATIC_LOADER

RANGE = "range.cpp"
HEADER = "sycl/include/sycl/sycl.hpp"
ADAPTER = "unified-runtime/source/adapters/level_zero/adapter.cpp"
DRIVER = "clang/tools/driver/driver.cpp"

HEADER_FIX = (HEADER, "int first, last;", "int last, first;")
ADAPTER_FIX = (ADAPTER, "destroyed[kind]++;", "destroyed[kind] = created[kind];")
ADAPTER_HEADER_FIX = (ADAPTER.replace(".cpp", ".hpp"), "created ==", "created <=")
COMPILER_FIX = ("llvm/clang++.in", " -w ", " -w -DNDEBUG ")
DRIVER_COMMENT = (DRIVER, "#include", "// Another compiler.\n#include")


def clone_of(user):
    if not (user.home / "clone").exists():
        git(user.home, "clone", "--quiet", "--shared", user.world.clone, "clone")
    return user.home / "clone"


def patch(user, *changes):
    """The options that apply these edits of the miniature."""
    clone = clone_of(user)
    for change in changes:
        edit(clone, *change)
    git(clone, "diff", f"--output={user.home}/change.patch")
    git(clone, "checkout", ".")
    return "--patch", user.home / "change.patch"


def built_a_compiler(user):
    return bool(list(user.cache.glob("builds/*/build/bin/clang")))


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_a_runtime_a_header_and_an_adapter_change_flip_the_verdict_with_no_compiler(user, world):
    user.environment |= world.level_zero(IRIS)
    leak = user.recipe("barrier_event").rename(user.home / "leak.yaml")
    recipe = user.recipe(RANGE)
    for each in (leak, recipe):
        user.run("replay", each, status=1)
    (base,) = user.cache.glob("toolchains/*")
    before = contents(base)

    for each, change, parts, loaded in (
        (leak, ADAPTER_HEADER_FIX, ["Unified Runtime"], ["libur_adapter_level_zero.so"]),
        (recipe, FIX, ["runtime"], ["libsycl.so"]),
        (recipe, HEADER_FIX, ["runtime", "headers"], ["libsycl.so"]),
    ):
        result = user.json("replay", each, *patch(user, change), status=0)
        overlay = result["overlay"]
        assert (overlay["parts"], overlay["loaded"]) == (parts, loaded)
        assert overlay["base"].startswith("artifact ") and not result["prebuilt"]
        assert result["tests"][0]["proof"]["runs"] > 1, "the artifact's failure is no proof"
        assert overlay["steps"] < overlay["whole_steps"]
        assert "sanitizer" in " ".join(overlay["differs"])
        assert parts[0] in differences(result)["toolchain"]["local"]
    assert not built_a_compiler(user) and contents(base) == before

    again = user.json("replay", recipe, *patch(user, FIX), status=0)
    assert again["overlay"]["loaded"] == ["libsycl.so"] and not step_logs(again, "build")
    unrelated = user.json("replay", recipe, *patch(user, ADAPTER_FIX), status=4)
    assert "loaded none" in unrelated["reason"]


def test_a_static_adapter_is_rebuilt_with_the_runtime_that_links_it(user, world):
    user.environment |= world.level_zero(IRIS)
    build = world.build(options=STATIC_LOADER)
    user.github.add_job(BUILD_JOB, build / "job.log", "success")
    user.github.add_artifact(ARTIFACT, (build / "artifact.zip").read_bytes(), False)
    job = user.github.add_job(E2E_JOB, world.e2e("barrier_event"))
    user.run("recipe", job, "-o", "recipe.yaml")

    for change in (ADAPTER_HEADER_FIX, ADAPTER_FIX):
        overlay = user.json("replay", "recipe.yaml", *patch(user, change), status=0)["overlay"]
        assert overlay["parts"] == ["runtime", "Unified Runtime"]
        assert overlay["edited"] == overlay["loaded"] == ["libsycl.so"]
    assert not built_a_compiler(user)


def test_an_edit_that_the_test_never_loaded_is_not_said_to_have_failed(user, world):
    """On this base every part is rebuilt, so the test does load a rebuilt library."""
    options = ("--toolchain", world.build() / "toolchain", "--from", "overlay")
    result = user.json("replay", user.recipe(RANGE), *options, *patch(user, ADAPTER_FIX), status=4)
    assert result["overlay"]["loaded"] == ["libsycl.so"] and "not tried" in result["reason"]


def drift_profile(user, old, new):
    shipped = (ROOT / "configs/profiles/intel-llvm.yaml").read_text()
    assert old in shipped
    user.write(".config/cirepro/profiles/intel-llvm.yaml", shipped.replace(old, new))


def test_a_part_that_may_include_a_header_is_rebuilt_whatever_the_table_says(user):
    drift_profile(user, "[sycl/source/*, sycl/include/*,", "[sycl/source/*,")
    comment = (HEADER, "int first, last;", "int first, last; // inclusive")
    result = user.json("replay", user.recipe(RANGE), *patch(user, comment), status=1)
    assert result["overlay"]["parts"] == ["runtime", "headers"]


def test_a_compiler_change_builds_one_and_from_chooses(user):
    recipe = user.recipe(RANGE)
    compiler_fix = patch(user, COMPILER_FIX)
    refused = user.json("replay", recipe, *compiler_fix, "--from", "overlay", status=4)
    assert "llvm/clang++.in" in refused["reason"] and not step_logs(refused, "configure")

    result = user.json("replay", recipe, *compiler_fix, status=4)
    assert "no longer counts: llvm/clang++.in now has `-DNDEBUG`" in result["reason"]
    assert built_a_compiler(user) and not result["overlay"]["parts"]
    assert "llvm/clang++.in" in " ".join(result["notes"])
    forced = user.json("replay", recipe, *patch(user, FIX), "--from", "source", status=0)
    assert not forced["overlay"]["parts"]


@pytest.mark.parametrize(
    "change, words",
    [
        (("sycl/CMakeLists.txt", "SOVERSION 8", "SOVERSION 9"), "libsycl.so.9"),
        (("sycl/CMakeLists.txt", "(sycl sycl-headers", "(sycl clang sycl-headers"), "compiler"),
        (
            ("sycl/CMakeLists.txt", "(libsycldevice DEPENDS clang", "(libsycldevice DEPENDS clang "
             "source/range.cpp COMMAND true"),
            "libsycldevice",
        ),
        (
            ("sycl/CMakeLists.txt", "install(TARGETS sycl ", "add_library(LLVMSupport SHARED "
             "source/range.cpp)\ntarget_include_directories(LLVMSupport PRIVATE include)\n"
             "target_link_libraries(sycl PRIVATE -Wl,--no-as-needed LLVMSupport)\n"
             "install(TARGETS sycl "),
            "link libLLVMSupport.so, which artifact",
        ),
        (
            ("sycl/CMakeLists.txt", "COMPONENT sycl)", "COMPONENT libsycl)"),
            "lib/libsycl.so.8, which no part installs",
        ),
    ],
)
def test_what_the_table_gets_wrong_the_build_finds(user, change, words):
    drift_profile(user, "sycl/tools/sycl-ls*", "sycl/CMakeLists.txt")
    options = (*patch(user, FIX, change), "--from", "overlay")
    assert words in user.json("replay", user.recipe(RANGE), *options, status=4)["reason"]


def test_a_part_that_installs_nothing_matters_only_if_it_changed(user):
    drift_profile(user, "components: [unified-runtime-loader, ur_adapter_*,", "components: [")
    command = ("replay", user.recipe(RANGE), "--from", "overlay")
    assert "installs nothing" in user.json(*command, *patch(user, ADAPTER_FIX), status=4)["reason"]
    user.run(*command, status=1)


def test_a_header_that_is_gone_is_gone_from_the_copy(user):
    recipe = user.recipe(RANGE)
    clone = clone_of(user)
    (clone / "sycl/include/sycl/old.hpp").write_text("#error\n")
    git(clone, "add", "--all")
    git(clone, "commit", "--quiet", "--message", "Add a header")
    kit = toolchain_of_commit(user, git(clone, "rev-parse", "HEAD"))
    (kit / "include/sycl/old.hpp").write_text("#error\n")
    options = ("--source", clone, "--toolchain", kit, "--rev", "fixed", "--yes")
    options += ("--from", "overlay")
    assert "headers" in user.json("replay", recipe, *options, status=0)["overlay"]["parts"]
    copy = min(user.cache.glob("overlays/*/toolchain"), key=lambda path: path.stat().st_mtime)
    assert (copy / "include/sycl/sycl.hpp").exists() and (kit / "include/sycl/old.hpp").exists()
    assert not (copy / "include/sycl/old.hpp").exists()


def test_the_plan_of_an_overlay_is_a_script_that_builds_no_compiler(user, world, home):
    options = ("--source", world.clone, "--toolchain", world.build() / "toolchain")
    options += ("--from", "overlay", "--device", "opencl:cpu", *patch(user, FIX))
    script = user.run("replay", user.recipe(RANGE), *options, "--dry-run").out
    done = subprocess.run(
        ["sh", "-c", script], env=user.environment, cwd=home, text=True, capture_output=True
    )
    assert "PASS: SYCL :: Basic/range.cpp" in done.stdout, done.stdout + done.stderr
    assert not list(home.glob("cirepro-work/*/build/bin/clang"))


def toolchain_of_commit(user, commit):
    """A copy of CI's toolchain whose compiler names a commit, as upstream's does."""
    kit = user.home / "kit"
    shutil.copytree(user.world.build() / "toolchain", kit, symlinks=True)
    edit(kit, "bin/clang++", "(miniature)", f"(https://example.invalid/llvm {commit})")
    return kit


def test_a_test_that_loads_another_copy_gives_no_verdict(user, world):
    stale = world.build() / "toolchain/lib"
    test = ("sycl/test-e2e/Basic/range.cpp", "%{run}", f"%{{run}} env LD_LIBRARY_PATH={stale}")
    result = user.json("replay", user.recipe(RANGE), *patch(user, FIX, test), status=4)
    assert f"{stale}/libsycl.so.8" in result["reason"]


def publish_nightly(user, toolchain):
    """A nightly whose compiler is not CI's."""
    clone = clone_of(user)
    edit(clone, *DRIVER_COMMENT)
    git(clone, "commit", "--quiet", "--all", "--message", "Change the compiler")
    user.github.add_nightly("2025-03-11", git(clone, "rev-parse", "HEAD"), tarball(toolchain))
    return "--source", clone


def test_after_the_artifact_expires_cis_runtime_goes_over_a_nightly(user, world):
    source = publish_nightly(user, world.build("fixed") / "toolchain")
    recipe = user.recipe(RANGE, expired=True)
    result = user.json("replay", recipe, *source, status=1)
    assert result["overlay"]["base"].startswith("nightly-2025-03-11")
    assert "nightly-2025-03-11" in differences(result)["toolchain"]["local"]
    fixed = user.json("replay", recipe, *source, "--rev", "fixed", "--yes", status=0)
    assert "reproduces on the same" in " ".join(fixed["notes"]) and not built_a_compiler(user)
    exact = user.json("replay", recipe, *source, "--exact", "--from", "overlay", status=4)
    assert "--exact" in exact["reason"]


def test_a_nightly_that_hides_the_failure_leads_to_the_whole_build(user, world, home):
    source = publish_nightly(user, hiding_kit(world, home))
    command = ("replay", user.recipe(RANGE, expired=True), *source)
    for change in ((), patch(user, FIX)):
        result = user.json(*command, *change, "--from", "overlay", status=4)
        assert "nightly-2025-03-11" in result["reason"] and not built_a_compiler(user)

    done = user.run(*command, status=1)
    assert "The whole build has" in done.err and built_a_compiler(user)


def hiding_kit(world, home):
    shutil.copytree(world.build() / "toolchain", home / "kit", symlinks=True)
    edit(home / "kit", "bin/clang++", *COMPILER_FIX[1:])
    return home / "kit"


def test_one_failure_on_a_base_does_not_vouch_for_another(user, world, home):
    recipe = user.recipe(RANGE, expired=True)
    user.edit(recipe, lambda r: r["failures"].append({"test": "SYCL :: Basic/flaky.cpp"}))
    source = publish_nightly(user, hiding_kit(world, home))
    result = user.json("replay", recipe, *source, "--env", "SYCL_LOSE_RACE=1", status=1)
    assert [test["verdict"] for test in result["tests"]] == ["inconclusive", "reproduced"]


def test_a_cell_keeps_the_toolchain_that_it_is_named_for(user, world, home):
    varied = ("--vary", f"toolchain={hiding_kit(world, home)}", *patch(user, FIX))
    matrix = user.json("matrix", user.recipe(RANGE), *varied, status=4)
    assert "may hide" in matrix["cells"][0]["reason"] and not built_a_compiler(user)


def test_consent_to_another_commit_does_not_run_cis_as_a_control(user, world, home):
    recipe = user.recipe(RANGE, expired=True)
    user.edit(recipe, lambda r: (r["source"].update(commit=world.sha("moved")), r.pop("artifact")))
    publish_nightly(user, hiding_kit(world, home))
    trusted = ("--rev", "before-culprit", "--from", "overlay", "--budget", "0.01s")
    assert "the control is left out" in user.run("provoke", recipe, *trusted, status=4).err


def test_bisect_and_baseline_build_no_compiler(user, world):
    recipe = user.recipe(RANGE)
    found = user.json("bisect", recipe, "--good", "mended", "--repeat", "3")
    assert found["first_bad"] == world.sha("culprit")
    result = user.json("replay", recipe, "--baseline", "mended", status=1)
    assert result["baseline"]["finding"] == "introduced-here" and not built_a_compiler(user)


def test_a_unit_test_builds_no_compiler(user, world):
    user.run("run", world.build(check="check-sycl-unittests") / "job.log", status=1)
    assert not built_a_compiler(user)


def test_a_lit_test_builds_its_own_tools_and_else_the_whole_target(user, world):
    user.run("recipe", world.build(check="check-llvm") / "job.log", "-o", "recipe.yaml")
    user.run("replay", "recipe.yaml", "--test", "fold.ll", status=1)
    (tools,) = user.cache.glob("builds/*/build/bin")
    assert {tool.name for tool in tools.iterdir()} == {"opt", "FileCheck", "not"}

    # This llc would pass the test, and opt would find it on PATH if the build's own is missing.
    user.write("bin/llc", "#!/bin/sh\necho emitted 42\n").chmod(0o755)
    user.environment["PATH"] += f":{user.home}/bin"
    by_name = patch(user, ("llvm/tools/opt.sh", '"$(dirname "$0")/llc"', "llc"))
    user.run("replay", "recipe.yaml", "--test", "codegen.ll", *by_name, status=1)
    # No RUN line names llc, but now that it is there it must not be the old one.
    fix = patch(user, ("llvm/tools/llc.sh", "41", "42"))
    user.run("replay", "recipe.yaml", "--test", "codegen.ll", *fix, status=0)
