"""Parts of small CMake projects, and a CI job that really runs on one."""

from . import thrift
from .actions import Job
from .history import LIT, git

HEAD = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\n"
SCRIPT = HEAD + "add_test(NAME t COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh)\n"
PROGRAM = HEAD + "add_executable(t t.c)\nadd_test(NAME t COMMAND t)\n"
FAST = "#include <assert.h>\nint main() {\n#ifdef FAST\nassert(0);\n#endif\n}\n"
CONFIGURE, BUILD = "cmake -S src -B build", "cmake --build build"
CTEST = "ctest --test-dir build --output-on-failure"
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


def run_in_ci(user, files, changes=(), steps=(CONFIGURE, BUILD, CTEST), inputs=()):
    """Runs CI on the files, commits the changes as `changed`, and returns cirepro's arguments.

    A change to None deletes the file. A step is a script, or a script and its variables.
    """
    home = user.home
    git(home, "init", "--quiet", "clone")
    for tag, content in (("ci", files), ("changed", dict(changes))):
        for name, text in content.items():
            path = user.write(f"clone/{name}", text or "")
            if text is None:
                path.unlink()
        git(home / "clone", "add", "--all")
        git(home / "clone", "commit", "--quiet", "--allow-empty", "--message", tag)
        git(home / "clone", "tag", tag)
    commit = git(home / "clone", "rev-parse", "ci")
    machine = thrift.variables(user.world) | {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache"}
    job = Job("build", home / "ci", commit, "ci.yml", dict(inputs), machine)
    job.checkout(home / "clone", "src")
    steps = [(step, {}) if isinstance(step, str) else step for step in steps]
    assert not all([job.run(script, **variables) for script, variables in steps])
    return "run", user.write("job.log", job.log()), "--source", "clone", "--yes"
