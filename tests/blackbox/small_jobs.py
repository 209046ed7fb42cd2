"""A project that loads a library at run time, and the made-up log of a job's scripts."""

import yaml

from harness.projects import HEAD

LOADS = """#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>
int main(void) {
  void *adapter = dlopen(getenv("ADAPTER") ?: "./libadapter.so", RTLD_NOW);
  if (adapter)
    assert(*(int *)dlsym(adapter, "answer") == 42);
}
"""
WITH_ADAPTER = {
    "CMakeLists.txt": HEAD
    + """add_library(adapter MODULE adapter.c)
add_executable(t t.c)
add_executable(broken broken.c)
add_test(NAME t COMMAND t)
""",
    "t.c": LOADS,
    "adapter.c": "int answer = 41;\n",
    "broken.c": "#error CI never builds this\n",
}


def recipe_of(user, log="job.log"):
    return yaml.safe_load(user.run("recipe", log).out)


def log_of(*scripts):
    """A job whose steps printed nothing but a failure of ctest."""
    steps = "".join(
        f"##[group]Run step\n{script}\nshell: bash -e {{0}}\n##[endgroup]\n" for script in scripts
    )
    return (
        "Working directory is '/ci/src'\n[command]/usr/bin/git log -1 --format=%H\n"
        f"{'1' * 40}\n{steps}1/1 Test #1: t ....***Failed    0.01 sec\n"
    )
