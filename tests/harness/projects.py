"""Parts of small CMake projects, and a CI job that really runs on one."""

import yaml

from . import thrift
from .history import LIT, git
from .workflow import Job

WORKFLOW = ".github/workflows/ci.yml"
IMAGE = "ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest"
HEAD = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\n"
SCRIPT = HEAD + "add_test(NAME t COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh)\n"
PROGRAM = HEAD + "add_executable(t t.c)\nadd_test(NAME t COMMAND t)\n"
FAST = "#include <assert.h>\nint main() {\n#ifdef FAST\nassert(0);\n#endif\n}\n"
CONFIGURE, BUILD = "cmake -S src -B build", "cmake --build build"
CTEST = "ctest --test-dir build --output-on-failure"
SHORT = "--rung", "test"  # which keeps a replay with a doubt from going on to CI's own steps
# Catch2 is one header in version 2, and a library in version 3.
WITH_CATCH2 = (
    "#if __has_include(<catch2/catch.hpp>)\n#include <catch2/catch.hpp>\n"
    "#else\n#include <catch2/catch_all.hpp>\n#endif\n"
)
CATCH2_MAIN = "#define CATCH_CONFIG_RUNNER\n" + WITH_CATCH2
FIND_CATCH2 = "find_package(Catch2 REQUIRED)\nlink_libraries(Catch2::Catch2)\n"
LIT_CONFIG = """import lit.formats
config.name, config.suffixes, config.test_format = "S", [".t"], lit.formats.ShTest(False)
config.test_exec_root = config.test_source_root = __file__[:-len("/lit.cfg.py")]
config.available_features = {"level_zero"} if "CI" in lit_config.params else set()
"""
RUN_LIT = f"python3 {LIT}/lit.py -v"
UNIT = {
    "CMakeLists.txt": """project(p CXX)
foreach(name unit_test other_test)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} gtest gtest_main)
endforeach()
""",
    "unit_test.cpp": """#include <fstream>
#include <gtest/gtest.h>
TEST(Data, IsGood) {
  auto arguments = testing::internal::GetArgvs();
  std::string word = "good";
  for (size_t i = 1; i < arguments.size(); i++)
    if (arguments[i - 1] == "--data")
      ASSERT_TRUE(std::ifstream(arguments[i]) >> word);
  ASSERT_EQ(word, "good");
}
""",
    "other_test.cpp": "#include <gtest/gtest.h>\nTEST(Other, Passes) {}\n",
    "data.txt": "bad",
}


def workflow_of(steps, inputs):
    """A workflow that checks out into src/, and runs each step whether or not the last failed."""

    def written_out(step):
        if isinstance(step, dict):
            return step
        script, variables = (step, {}) if isinstance(step, str) else step
        return {"if": "always()", "run": script.strip()} | ({"env": variables} if variables else {})

    checkout = {"uses": "actions/checkout@v4", "with": {"path": "src"}}
    job = {"runs-on": "Linux", "container": IMAGE, "steps": [checkout, *map(written_out, steps)]}
    workflow = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in inputs}}},
        "defaults": {"run": {"shell": "bash"}},
        "jobs": {"build": job},
    }
    return yaml.safe_dump(workflow, sort_keys=False)


def run_in_ci(user, files, changes=(), steps=(CONFIGURE, BUILD, CTEST), inputs=(), **options):
    """Runs CI on the files, commits the changes as `changed`, and returns cirepro's arguments.

    A change to None deletes the file. A step is a script, a script and its variables, or a
    dictionary as a workflow has it. The files may hold a WORKFLOW of their own instead. The options
    are those of Job.
    """
    home = user.home
    git(home, "init", "--quiet", "clone")
    files = {WORKFLOW: workflow_of(steps, dict(inputs))} | files
    for tag, content in (("ci", files), ("changed", dict(changes))):
        for name, text in content.items():
            path = user.write(f"clone/{name}", text or "")
            if text is None:
                path.unlink()
        git(home / "clone", "add", "--all")
        git(home / "clone", "commit", "--quiet", "--allow-empty", "--message", tag)
        git(home / "clone", "tag", tag)
    machine = thrift.variables(user.world) | {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache"}
    options |= {"inputs": inputs, "machine": machine | options.get("machine", {})}
    job = Job(home / "ci", home / "clone", "ci", "ci.yml", **options).run()
    assert not job.passed, job.log()
    return "run", user.write("job.log", job.log()), "--source", "clone", "--yes"
