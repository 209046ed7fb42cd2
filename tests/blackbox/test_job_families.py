"""A real job of each of upstream's families, replayed."""

import re
from pathlib import Path

import pytest

from harness import families
from harness.history import CATCH2_HEADER, CATCH2_LIBRARIES
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT, SCRIPT, SHORT
from harness.user import differences, step_logs

FLAG, MISSING = "Split/device_flag.cpp", "Split/missing_binary.cpp"
PREVIEW, SHARED = "Split/preview.cpp", "Devices/shared_file.cpp"
BOTH = "level_zero:gpu;opencl:cpu"


def setup_row(result, factor):
    (row,) = (row for row in result["setup"] if row["factor"] == factor)
    return row


def changed(user, path, old, new):
    """Returns the arguments that apply a patch of one line of the miniature."""
    text = (user.world.clone / path).read_text()
    assert old in text
    lines = text.splitlines(keepends=True)
    body = "".join(f"-{it}+{it.replace(old, new)}" if old in it else f" {it}" for it in lines)
    size = len(lines)
    patch = f"--- a/{path}\n+++ b/{path}\n@@ -1,{size} +1,{size} @@\n{body}"
    return "--patch", user.write("change.patch", patch)


def test_a_split_job_runs_cis_own_binaries(user):
    url = families.publish_precommit(user, FLAG)
    result = user.json("run", url, status=1)
    assert result["match"] == "signature" and not step_logs(result, "build-tests")
    assert setup_row(result, "test-binaries")["local"] == "artifact e2e_bin"
    stressed = user.json("run", url, "--repeat", "4", "--stress", "2", status=1)
    assert stressed["tests"][0]["reproductions"] == 4


def test_a_split_job_is_built_without_devices_once_its_binaries_are_gone(user):
    url = families.publish_precommit(user, FLAG, kept=False)
    result = user.json("run", url, status=1)
    assert result["match"] == "signature"
    assert "amd" not in differences(result)["lit.sycl_build_targets"]["local"]


def test_an_edited_recipe_is_not_run_from_cis_binaries(user):
    url = families.publish_precommit(user, PREVIEW, binaries="e2e_bin_preview")
    user.run("recipe", url, "-o", "recipe.yaml")
    path = user.home / "recipe.yaml"
    user.run("replay", path, status=1)
    user.edit(path, lambda recipe: recipe["test_build"]["lit"].pop("test-preview-mode"))
    user.run("replay", path, status=0)

    # Without the build job's parameters, nothing says that this is the same binary.
    user.edit(path, lambda recipe: recipe.pop("test_build"))
    assert "--build-log" in user.json("replay", path, status=4)["reason"]


def test_binaries_of_another_run_than_the_toolchains_are_not_fetched(user):
    user.run("recipe", families.publish_precommit(user, FLAG), "-o", "recipe.yaml")
    path = user.edit(user.home / "recipe.yaml", lambda recipe: recipe["binaries"].update(run=7))
    assert step_logs(user.json("replay", path, status=1), "build-tests")
    assert not user.github.count("/runs/7/")


def test_a_changed_test_is_never_run_from_cis_binaries(user):
    fix = changed(user, f"sycl/test-e2e/{FLAG}", "assert(HAS_DEVICE)", "assert(HAS_DEVICE < 2)")
    user.run("run", families.publish_precommit(user, FLAG), *fix, "--yes", status=0)


def test_a_missing_binary_is_replayed_by_both_passes(user):
    url = families.publish_precommit(user, MISSING)
    result = user.json("run", url, status=1)
    assert "no device to build for" in " ".join(result["notes"])

    # CI compiled it for other vendors too, but its failure has shown without them.
    assert "SDK" in " ".join(result["tests"][0]["doubts"])
    fix = changed(user, f"sycl/test-e2e/{MISSING}", "#ifndef HAS_DEVICE", "#ifdef NO_DEVICE")
    user.run("run", url, *fix, "--yes", status=0)


def test_a_missing_binary_is_compared_by_the_build_jobs_error(user):
    url = families.publish_precommit(user, MISSING)
    assert "no device to build for" in user.run("inspect", url).out
    assert user.json("run", url, status=1)["match"] == "signature"
    other = changed(user, f"sycl/test-e2e/{MISSING}", "there is no device to build for", "a typo")
    reason = user.json("run", url, *other, "--yes", status=3)["reason"]
    assert "a typo" in reason and "no device to build for" in reason


def test_a_test_that_the_build_pass_skips_here_is_no_failure(user):
    skip = changed(user, f"sycl/test-e2e/{FLAG}", "#include <cassert>", "// REQUIRES: run-mode")
    result = user.json("run", families.publish_precommit(user, FLAG), *skip, "--yes", status=4)
    assert "no binary" in result["reason"]


def test_preview_comes_from_the_step_that_built_the_binaries(user):
    url = families.publish_precommit(user, PREVIEW, binaries="e2e_bin_preview", kept=False)
    result = user.json("run", url, status=1)
    assert differences(result)["lit.sycl_build_targets"]["ci"] == "spir;nvidia;amd"


def test_a_run_only_jobs_own_preview_parameter_does_not_reach_the_compiler(user):
    url = families.publish_precommit(user, FLAG, options="--param test-preview-mode=True")
    script = user.run("run", url, "--dry-run").out.splitlines()
    (build,) = (line for line in script if "test-mode=build-only" in line)
    (run,) = (line for line in script if "test-mode=run-only" in line)
    assert "test-preview-mode" in run and "test-preview-mode" not in build


def test_a_job_with_several_devices_keeps_its_list(user, world):
    url = families.publish_precommit(user, SHARED, devices=BOTH)
    result = user.json("run", url, env=world.level_zero("9A49"), status=1)
    assert "Targeted devices: level_zero:gpu, opencl:cpu" in step_logs(result, "test")[0]

    fewer = user.json("run", url, status=4)
    assert "level_zero:gpu" in fewer["reason"]
    assert differences(fewer)["lit.sycl_devices"]["local"] == "opencl:cpu"


def test_a_failure_on_another_device_of_the_list_is_not_the_chosen_ones(user, world):
    url = families.publish_precommit(user, SHARED, devices=BOTH)
    early = changed(user, f"sycl/test-e2e/{SHARED}", "rm -f", "touch")
    command, options = ("run", url, *early, "--yes"), {"env": world.level_zero("9A49")}
    assert "level_zero:gpu" in " ".join(user.json(*command, status=1, **options)["notes"])
    chosen = user.json(*command, "--device", "opencl:cpu", status=4, **options)
    assert "level_zero:gpu" in chosen["reason"]


def test_a_test_that_does_not_compile_in_the_build_job(user):
    log = families.precommit_build(user.world) / "job.log"
    families.publish_toolchain(user, log)
    url = user.github.add_job("Build + LIT, attempt 2", log)
    result = user.json("run", url, env=user.world.opencl(), status=1)
    assert result["tests"][0]["expected"]["kind"] == "compile" and result["prebuilt"]


@pytest.mark.parametrize("suffix, adapter", [("", "v1"), (" V2", "v2")])
def test_the_level_zero_adapter_is_inferred_and_forced(user, world, suffix, adapter):
    log = world.e2e("Queue/fill_order.cpp").read_text()
    platform = f"Intel(R) oneAPI Unified Runtime over Level-Zero{suffix}"
    path = user.write("job.log", log.replace("Intel(R) Level-Zero", platform))
    assert user.json("inspect", path)["device"]["adapter"] == adapter
    assert f"sycl_devices=level_zero_{adapter}:gpu" in user.run("run", path, "--dry-run").out


def test_a_variable_of_the_tests_outranks_the_listed_adapter(user, world):
    params = "--param", "extra_environment=SYCL_UR_USE_LEVEL_ZERO_V2=1"
    log = world.e2e("Queue/fill_order.cpp", params=params).read_text()
    listed_as_v1 = log.replace("Level-Zero", "oneAPI Unified Runtime over Level-Zero")
    assert user.json("inspect", user.write("job.log", listed_as_v1))["device"]["adapter"] == "v2"


def test_lit_is_told_where_the_cuda_sdk_is(user, world):
    user.write("sdk/bin/nvcc", "#!/bin/sh\n").chmod(0o755)
    command = "run", world.e2e("Queue/fill_order.cpp"), "--device", "cuda:gpu", "--dry-run"
    script = user.run(*command, env={"PATH": f"{user.home}/sdk/bin:/usr/bin:/bin"}).out
    assert f"CUDA_PATH={user.home}/sdk " in script


def test_sycl_cts_runs_cis_binaries(user):
    result = user.json("run", families.publish_cts(user), "--yes", status=1)
    assert [test["verdict"] for test in result["tests"]] == ["reproduced"] * 2
    assert not step_logs(result, "build-tests")


def test_sycl_cts_is_built_at_its_own_commit_with_cis_options(user):
    url = families.publish_cts(user, kept=False)
    result = user.json("run", url, "--yes", status=1)
    assert [test["verdict"] for test in result["tests"]] == ["reproduced"] * 2
    user.run("run", url, "--yes", "--rev", "fixed", status=0)


def test_a_category_of_sycl_cts_that_does_not_compile(user):
    jobs = families.cts_jobs(user.world)
    families.publish_cts(user)
    target = "CMakeFiles/test_event.dir/event.cpp.o"
    error = f"FAILED: {target}\nclang++ -c event.cpp\nevent.cpp:5:3: error: no member 'wait'\n"
    log = re.sub(r"(?m)^.*Z \[1/4\]", error + r"\g<0>", (jobs / "build.log").read_text())
    url = user.github.add_job("Build SYCL-CTS again", user.write("build.log", log))
    result = user.json("run", url, "--yes", status=0)
    assert "event.cpp.o" in step_logs(result, "build-tests")[0] and result["prebuilt"]


CATCH2 = f"#include <{CATCH2_HEADER}>\n"
CATCH2 += """#include <stdexcept>
static void set_up() { if (getenv("NO_DRIVER")) throw std::runtime_error("cannot set up"); }
TEST_CASE("a, [b] c") { set_up(); CHECK(1 == 2); }
TEST_CASE("a sound one") { set_up(); CHECK(1 == 1); }
"""
CATCH2_LISTS = f"""project(p CXX)
add_executable(t t.cpp)
target_link_libraries(t {CATCH2_LIBRARIES})
"""


def catch2_project(project, source, changed_source):
    files = {"CMakeLists.txt": CATCH2_LISTS, "t.cpp": source}
    return project(files, {"t.cpp": changed_source}, (CONFIGURE, BUILD, "build/t"))


def test_a_catch2_binary_of_a_plain_project(user, project):
    command = catch2_project(project, CATCH2, CATCH2.replace("1 == 2", "1 == 3"))
    assert user.json(*command, status=1)["match"] == "signature"
    assert "a sound one" in user.json(*command, "--env", "NO_DRIVER=1", status=4)["reason"]
    user.run(*command, "--rev", "changed", status=3)


def test_a_catch2_case_that_may_fail_is_neither_a_failure_nor_a_pass(user, project):
    source = CATCH2 + 'TEST_CASE("allowed", "[!mayfail]") { CHECK(2 == 3); }\n'
    command = catch2_project(project, source, source)
    verdicts = [test["verdict"] for test in user.json(*command, status=1)["tests"]]
    assert verdicts == ["reproduced", "inconclusive"]

    log = command[1].read_text()
    summary = "test cases: 3 | 1 passed | 2 failed as expected"
    excused = user.write("excused.log", re.sub("test cases: .*", summary, log))
    assert not any(failure["test"] for failure in user.json("inspect", excused)["failures"])


def unified_runtime(user, adapter, fault, change=str):
    log = families.unified_runtime_job(user.world, adapter, fault).read_text()
    return "run", user.write("job.log", change(log)), "--source", user.world.clone, "--yes"


def test_a_unified_runtime_job_names_its_device_last(user):
    command = unified_runtime(user, "OPENCL", "flush")
    job = user.json("inspect", command[1])
    assert job["device"]["type"] == "cpu" and job["device"]["driver"]
    result = user.json(*command, status=1)
    assert result["match"] == "signature" and "driver" not in differences(result)
    other_adapter = user.json(*command, "--device", "native_cpu:cpu", status=1)
    assert other_adapter["device"]["name"] == "SYCL Native CPU"


def test_the_variables_of_a_whole_workflow_do_not_block_a_fix(user):
    command = unified_runtime(user, "OPENCL", "flush")
    assert "UR_LOG_CUDA" in user.json("inspect", command[1])["environment"]
    mended = 'int count = unsetenv("UR_QUEUE_FAULT");'
    fix = changed(user, "unified-runtime/tools/adapters.cpp", "int count = 0;", mended)
    user.run(*command, *fix, status=0)


def test_a_hung_shard_is_run_again_to_find_its_case(user):
    def lose_output(log):
        return re.sub(r"(?m)^.*Z (\[[-= RUN]+\]|Note: This is).*\n", "", log)

    command = unified_runtime(user, "NATIVE_CPU", "hang", lose_output)
    assert "GTEST_SHARD_INDEX=1" in user.run(*command, "--dry-run").out
    result = user.json(*command, status=1)
    assert "urQueueTest.Finish" in " ".join(result["notes"])
    assert result["device"]["backend"] == "native_cpu"
    user.run(*command, "--env", "UR_QUEUE_FAULT=none", status=0)


NEW_TOOL = "--- /dev/null\n+++ b/llvm/tools/llvm-config.sh\n@@ -0,0 +1 @@\n+echo 21\n"


def test_a_source_build_makes_llvm_config_where_the_tree_has_it(user):
    patch = changed(user, "llvm/CMakeLists.txt", "tool opt llc", "tool opt llc llvm-config")
    patch[1].write_text(patch[1].read_text() + NEW_TOOL)
    user.run("replay", user.recipe(), *patch, "--from", "source", status=1)
    assert list(user.cache.glob("builds/*/build/bin/llvm-config"))


def test_an_unfit_zstd_is_found_before_the_build(user, world):
    script = '#!/bin/sh\ncase "$*" in *libzstd.a*) exit 1;; esac\nexec /usr/bin/clang "$@"\n'
    compiler = user.write("bin/clang", script)
    compiler.chmod(0o755)
    static = '"-DLLVM_USE_STATIC_ZSTD=ON", "-G",'
    wants_zstd = changed(user, "buildbot/configure.py", '"-G",', static)
    command = "replay", user.recipe(), *wants_zstd, "--from", "source", "--yes"
    options = {"env": world.level_zero("9A49") | {"PATH": f"{compiler.parent}:/usr/bin:/bin"}}

    refused = user.json(*command, "--exact", status=4, **options)
    assert "zstd" in refused["reason"] and not step_logs(refused, "configure")
    result = user.json(*command, status=1, **options)
    assert differences(result)["zstd"]["local"] == "no zstd"
    assert "-DLLVM_ENABLE_ZSTD=OFF" in step_logs(result, "configure")[0]


@pytest.mark.parametrize(
    "action, word",
    [
        ("./devops/actions/run-tests/benchmark", "benchmark"),
        ("./devops/actions/blender/embree", "application"),
        ("./devops/actions/build_container", "image"),
    ],
)
def test_a_job_that_cannot_be_replayed_is_inconclusive_at_once(user, project, action, word):
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": "false"}, steps=(CONFIGURE, BUILD, CTEST))
    step = f"##[group]Run {action}\n##[endgroup]\n##[group]Run {CONFIGURE}"
    command[1].write_text(command[1].read_text().replace(f"##[group]Run {CONFIGURE}", step))
    result = user.json(*command, status=4)
    assert word in result["reason"] and not list(Path(result["directory"]).glob("*.log"))


def test_binaries_of_an_earlier_release_cannot_be_cleared(user, project):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": "false"}
    command = project(files, {"t.sh": "true"}, inputs={"binaries_artifact": "in-container"})
    assert "earlier release" in user.json(*command, "--rev", "changed", status=4)["reason"]


def test_a_build_target_whose_sdk_is_missing_is_left_out(user, project):
    config = LIT_CONFIG + 'config.environment["TARGETS"] = lit_config.params["sycl_build_targets"]'
    files = {
        "CMakeLists.txt": HEAD,
        "lit.cfg.py": config,
        "a.t": "RUN: printenv TARGETS | grep amd\nRUN: false\n",
    }
    step = f"{RUN_LIT} --param test-mode=build-only --param 'sycl_build_targets=spir;amd' src"
    command = project(files, {"a.t": "RUN: true\n"}, (CONFIGURE, step))
    result = user.json(*command, *SHORT, status=4)
    assert differences(result)["lit.sycl_build_targets"]["local"] == "spir"
    assert "fails in another way" in result["reason"] and "SDK" in result["reason"]
    assert "SDK" in user.json(*command, *SHORT, "--rev", "changed", status=4)["reason"]
