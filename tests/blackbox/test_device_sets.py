"""Cases that run once for each OpenCL platform, as Unified Runtime's conformance tests do."""

import pytest
import yaml

from harness.projects import BUILD, CONFIGURE
from harness.user import differences

CASES = """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <algorithm>
#include <gtest/gtest.h>

static std::vector<std::string> platforms() {
  cl_platform_id ids[8];
  cl_uint count = 0;
  clGetPlatformIDs(8, ids, &count);
  std::vector<std::string> names;
  for (cl_uint i = 0; i < count; i++) {
    char name[256];
    clGetPlatformInfo(ids[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
    std::replace(name, name + strlen(name), ' ', '_');
    names.push_back("UR_BACKEND_OPENCL__" + std::string(name) + "_ID" + std::to_string(i));
  }
  return names;
}

using urPlatformTest = testing::TestWithParam<std::string>;
static bool has(const std::string &text, const char *part) { return text.find(part) != text.npos; }
TEST_P(urPlatformTest, OnPocl) { ASSERT_FALSE(has(GetParam(), "Portable")); }
TEST_P(urPlatformTest, OnOclgrind) { ASSERT_FALSE(has(GetParam(), "Oclgrind")); }
TEST_P(urPlatformTest, SelectsByIndex) { ASSERT_TRUE(has(GetParam(), "ID0")); }
INSTANTIATE_TEST_SUITE_P(, urPlatformTest, testing::ValuesIn(platforms()),
                         [](const auto &info) { return info.param; });
"""
FILES = {
    "CMakeLists.txt": "project(p CXX)\nadd_executable(platform-test t.cpp)\n"
    "target_link_libraries(platform-test gtest gtest_main OpenCL)\n",
    "t.cpp": CASES,
}


@pytest.fixture
def job(user, project, world):
    both = world.opencl("pocl", "oclgrind")
    user.environment |= both
    return project(FILES, steps=(CONFIGURE, BUILD, "build/platform-test"), machine=both)


def test_each_failure_runs_on_the_platform_in_its_name(user, job):
    result = user.json(*job, "--test", "*.On*", status=1)
    assert [test["verdict"] for test in result["tests"]] == ["reproduced"] * 2
    assert result["rung"] == "test" and "Oclgrind" in differences(result)["visible-devices"]["ci"]


def test_a_failure_that_needs_both_platforms_gets_them(user, job, world):
    case = ("--test", "urPlatformTest.SelectsByIndex")
    lacking = user.json(*job, *case, env=world.opencl("pocl"), status=4)
    assert "only 1 of the 2 opencl devices" in lacking["reason"]

    result = user.json(*job, *case, env=world.opencl("pocl", "oclgrind", "llvmpipe"), status=1)
    assert result["rung"] == "devices" and "visible-devices" not in differences(result)
    assert "rusticl" not in result["tests"][0]["output"]


def test_a_cases_number_shows_a_device_that_the_log_does_not_name(user):
    case = "urTest.Selects/UR_BACKEND_OPENCL__Intel_R__OpenCL_ID1"
    step = "##[group]Run build/a-test\nbuild/a-test\nshell: bash -e {0}\n##[endgroup]\n"
    user.write("job.log", f"{step}[ RUN      ] {case}\n[  FAILED  ] {case} (0 ms)\n")
    recipe = yaml.safe_load(user.run("recipe", "job.log", "--profile", "cmake").out)
    assert recipe["visible_devices"] == [
        {"backend": "opencl", "platform": "Intel(R) OpenCL"},
        {"backend": "opencl"},
    ]


def test_a_variable_that_the_pin_overrides_is_not_listed_as_given(user, job):
    typed = ("--test", "*.OnPocl", "--env", "ONEAPI_DEVICE_SELECTOR=*:*")
    result = user.json(*job, *typed, status=1)
    assert differences(result)["env.ONEAPI_DEVICE_SELECTOR"]["local"] == "opencl:cpu"
    assert any("does not apply as given" in note for note in result["notes"])
