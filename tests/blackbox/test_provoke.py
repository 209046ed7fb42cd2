"""`provoke` finds the neighbour or the noise that a planted fault needs, and invents none."""

import pytest
import yaml

from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT

QUICK = ("--repeat", "8")
ALONE = ("--rung", "test")
SUITE = {"CMakeLists.txt": HEAD, "suite/lit.cfg.py": LIT_CONFIG}
VICTIM = "test ! -e held || { echo 'FAIL: the device is taken'; exit 1; }\n"
HOLDER = "touch held; sleep 0.5; rm held\n"
WAITING_VICTIM = "for _ in $(seq 20); do\n" + VICTIM + "sleep 0.01; done\n"


def recipe_of(user, job):
    user.run("recipe", job[1], "-o", "recipe.yaml")
    return "recipe.yaml", "--source", "clone", "--yes"


def lit_suite(special):
    """Returns 200 tests that do nothing, but for those that run the given scripts."""
    files = SUITE | {f"suite/t{number:03}.t": "RUN: true\n" for number in range(200)}
    for name, script in special.items():
        files |= {f"suite/{name}.t": f"RUN: sh %S/{name}.sh\n", f"suite/{name}.sh": script}
    return files


def conditions(found):
    return [(condition["factor"], condition["value"]) for condition in found["conditions"]]


def test_one_earlier_neighbour_among_200(user, project):
    files = lit_suite({"t037": "touch held\n", "victim": VICTIM})
    # These are upstream's options, with which the passes are only listed at the end.
    job = project(files, steps=(CONFIGURE, f"{RUN_LIT} -s --show-pass -j1 src/suite"))
    assert "Next: `cirepro provoke" in user.run(*job, *ALONE, status=0).out
    found = user.json("provoke", *recipe_of(user, job), *QUICK, "-o", "provoked.yaml", status=0)
    assert conditions(found) == [("after", "S :: t037.t")]
    assert found["neighbours"] == ["S :: t037.t"] and found["trials"] <= 40
    assert found["reproductions"] == found["runs"] and found["reproductions_without"] == 0

    saved = ("provoked.yaml", "--source", "clone", "--yes")
    assert user.json("replay", *saved, status=1)["runs"] == found["runs_to_trust_fix"]
    user.run("replay", *saved, "--alone", status=0)
    assert "did not run" in user.json("replay", *saved, "--after=t.t", status=4)["reason"]


def test_one_concurrent_neighbour_among_200(user, project):
    files = lit_suite({"t100-holder": HOLDER, "t100-victim": WAITING_VICTIM})
    job = project(files, steps=(CONFIGURE, f"{RUN_LIT} -j4 src/suite"))
    found = user.json("provoke", *recipe_of(user, job), *QUICK, "-o", "provoked.yaml", status=0)
    assert conditions(found) == [("beside", "S :: t100-holder.t")] and found["trials"] <= 40
    user.run("replay", "provoked.yaml", "--source", "clone", "--yes", status=1)


def ctest_project(scripts):
    lists = HEAD + "".join(
        f"add_test(NAME {name} COMMAND sh ${{CMAKE_SOURCE_DIR}}/{name}.sh)\n" for name in scripts
    )
    return {"CMakeLists.txt": lists} | {f"{name}.sh": text for name, text in scripts.items()}


def test_two_earlier_ctest_tests_that_are_needed_together(user, project):
    scripts = {"a": "touch half", "b": ":", "c": "test ! -e half || touch held", "d": ":"}
    job = project(ctest_project(scripts | {"victim": VICTIM}))
    printed = user.run("provoke", *recipe_of(user, job), *QUICK, status=0).out
    assert "It shows after a and after c: in 10 of 10 runs, against 0 of 8 runs without" in printed
    assert "did not run" in user.json(*job, "--after", "absent", status=4)["reason"]


def test_a_concurrent_ctest_test(user, project):
    files = ctest_project({"holder": HOLDER, "idle": ":", "victim": WAITING_VICTIM})
    job = project(files, steps=(CONFIGURE, f"{CTEST} -j3"))
    found = user.json("provoke", *recipe_of(user, job), "--repeat", "5", status=0)
    assert conditions(found) == [("beside", "holder")]


@pytest.mark.parametrize(
    "schedule", ["holder victim PROPERTIES RESOURCE_LOCK gpu", "victim PROPERTIES RUN_SERIAL ON"]
)
def test_what_ctest_keeps_apart_is_not_run_together(user, project, schedule):
    outage = user.write("outage", "")
    victim = WAITING_VICTIM + VICTIM.replace("held", str(outage))
    files = ctest_project({"holder": HOLDER, "a": "sleep 0.2", "b": "sleep 0.2", "victim": victim})
    files["CMakeLists.txt"] += f"set_tests_properties({schedule})\n"
    job = project(files, steps=(CONFIGURE, f"{CTEST} -j3"))
    outage.unlink()
    found = user.json("provoke", *recipe_of(user, job), "--repeat", "2", status=4)
    tried = {row["factor"]: row["reason"] for row in found["tried"]}
    assert "beside" in tried and "RESOURCE_LOCK or RUN_SERIAL" in tried["stress"]


def test_what_lit_keeps_apart_is_not_run_together(user, project):
    outage = user.write("outage", "")
    group = 'lit_config.parallelism_groups["gpu"] = 1\nconfig.parallelism_group = "gpu"\n'
    files = SUITE | {
        "suite/lit.cfg.py": LIT_CONFIG + group,
        "suite/holder.t": "RUN: sh %S/holder.sh\n",
        "suite/holder.sh": HOLDER,
        "suite/victim.t": "RUN: sh %S/victim.sh\n",
        "suite/victim.sh": WAITING_VICTIM + VICTIM.replace("held", str(outage)),
    }
    job = project(files, steps=(CONFIGURE, f"{RUN_LIT} -j2 src/suite"))
    outage.unlink()
    found = user.json("provoke", *recipe_of(user, job), "--repeat", "2", status=4)
    tried = {row["factor"]: row["reason"] for row in found["tried"]}
    assert "beside" in tried and "parallelism group" in tried["stress"]


@pytest.mark.parametrize("runner", ["ctest", "lit"])
def test_copies_that_trip_over_their_own_file_are_not_blamed(user, project, runner):
    victim = VICTIM + "touch held; sleep 0.1; rm held\n"
    if runner == "ctest":
        job = project(ctest_project({"earlier": "touch held", "victim": victim}))
    else:
        files = SUITE | {"suite/a.t": "RUN: touch held\n", "suite/victim.sh": victim}
        files["suite/victim.t"] = "RUN: sh %S/victim.sh\n"
        job = project(files, steps=(CONFIGURE, f"{RUN_LIT} -j1 src/suite"))
    found = user.json("provoke", *recipe_of(user, job), "--repeat", "4", status=0)
    assert [factor for factor, _ in conditions(found)] == ["after"]
    assert "share the files" in {row["factor"]: row["reason"] for row in found["tried"]}["stress"]


def test_state_that_outlives_a_trial_is_not_pinned_on_one_neighbour(user, project):
    held = user.home / "held"
    scripts = {"a": f"touch {held}", "b": ":", "victim": VICTIM.replace("held", str(held))}
    job = project(ctest_project(scripts))
    held.unlink()
    found = user.json("provoke", *recipe_of(user, job), *QUICK, "--no-sandbox", status=0)
    assert found["neighbours"] == ["a", "b"] and "now fails alone too" in found["finding"]


CASES = {
    "CMakeLists.txt": "project(p CXX)\nadd_executable(unit_test t.cpp)\n"
    "target_link_libraries(unit_test gtest gtest_main)\n",
    "t.cpp": "#include <gtest/gtest.h>\nstatic int cached;\n"
    "TEST(Cache, Empty) {}\nTEST(Cache, Fills) { cached = 1; }\nTEST(Cache, Idles) {}\n"
    'TEST(Cache, Fails) { FAIL() << "always"; }\nTEST(Queue, Starts) { ASSERT_EQ(cached, 0); }\n',
}


@pytest.mark.parametrize("log_names_passes", [True, False])
def test_an_order_dependent_googletest_case(user, project, log_names_passes):
    job = project(CASES, steps=(CONFIGURE, BUILD, "build/unit_test"))
    arguments = recipe_of(user, job)
    if not log_names_passes:
        user.edit(user.home / "recipe.yaml", lambda recipe: recipe.pop("order"))
    found = user.json("provoke", *arguments, *QUICK, "--test", "Queue.Starts", status=0)
    assert found["neighbours"] == ["Cache.Fills"]
    misspelt = ("--test", "Queue.Starts", "--after", "Cache.Fils")
    assert "did not run" in user.json("replay", *arguments, *misspelt, status=4)["reason"]


def c_project(**programs):
    lists = HEAD + "".join(
        f"add_executable({name} {name}.c)\nadd_test(NAME {name} COMMAND {name})\n"
        for name in programs
    )
    return {"CMakeLists.txt": lists} | {f"{name}.c": text for name, text in programs.items()}


READS_FREED = """#include <assert.h>
#include <stdlib.h>
int main(void) {
  volatile int *sizes = malloc(64);
  sizes[8] = 7;
  free((void *)sizes);
  assert(sizes[8] == 7);
}
"""
POISON = {"MALLOC_PERTURB_": "1", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def without_variables(user, job):
    """CI's heap was poisoned for the fault to show there, and the recipe must not know that."""
    arguments = recipe_of(user, job)
    user.edit(user.home / "recipe.yaml", lambda r: (r.pop("environment"), r.pop("dropped", 0)))
    return arguments


def test_a_read_of_freed_memory_needs_a_poisoned_heap(user, project):
    files = c_project(sound="int main(void) {}", stale=READS_FREED)
    job = project(files, steps=(CONFIGURE, BUILD, (CTEST, POISON)))
    arguments = without_variables(user, job)
    printed = user.run("provoke", *arguments, *QUICK, "-o", "-", status=0).out
    assert yaml.safe_load(printed)["conditions"] == {"heap": "poisoned"}

    user.write("provoked.yaml", printed)
    cells = user.json("matrix", "provoked.yaml", *arguments[1:], "--vary", "heap=poisoned,normal")
    assert [cell["verdict"] for cell in cells["cells"]] == ["reproduced", "not-reproduced"]
    explained = user.json("explain", *arguments, *QUICK)
    assert [(row["factor"], row["value"]) for row in explained["needed"]] == [("heap", "poisoned")]


def test_a_condition_that_breaks_a_control_is_discarded(user, project):
    control = READS_FREED.replace("  volatile", '  if (getenv("IN_CI")) return 0;\n  volatile')
    files = c_project(control=control, stale=READS_FREED)
    job = project(files, steps=(CONFIGURE, BUILD, (CTEST, POISON | {"IN_CI": "1"})))
    found = user.json("provoke", *without_variables(user, job), "--repeat", "5", status=4)
    assert not found["conditions"] and "control" in found["tried"][0]["reason"]


# The main thread sleeps where it should join, for three times as long as the worker computes.
RACE = """#include <assert.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>
static volatile int finished;
static void *work(void *unused) {
  while (clock() < CLOCKS_PER_SEC / 25) {}
  finished = 1;
  return unused;
}
int main(void) {
  pthread_t worker;
  pthread_create(&worker, 0, work, 0);
  usleep(125000);
  assert(finished);
}
"""


def test_a_race_that_needs_load(user, project):
    """A file stands for the load on CI's machine, so that the race is surely lost there."""
    busy = user.write("busy", "")
    race = RACE.replace("finished = 1;", f'if (!access("{busy}", F_OK)) sleep(1); finished = 1;')
    job = project(c_project(race=race))
    busy.unlink()
    found = user.json("provoke", *recipe_of(user, job), "--repeat", "15", status=0)
    if found["reproductions_without"] > 1:
        pytest.skip("this machine is under load already")
    assert conditions(found)[0][0] in ("load", "stress")
    assert found["reproductions"] >= 4


@pytest.fixture
def sound(user, project):
    """The test failed in CI for a reason that no condition brings back."""
    script = f"test ! -e {user.home}/outage || {{ echo 'FAIL: no answer'; exit 1; }}"
    user.write("outage", "")
    job = project(ctest_project({"earlier": ":", "victim": script}))
    (user.home / "outage").unlink()
    return recipe_of(user, job)


def test_nothing_is_found_for_a_sound_test(user, sound):
    found = user.json("provoke", *sound, "--repeat", "4", "-o", "provoked.yaml", status=4)
    assert found["finding"].startswith("Nothing was found") and found["reproductions"] == 0
    assert found["neighbours"] == [] and found["conditions"] == []
    assert {"heap", "load", "stress", "after"} <= {row["factor"] for row in found["tried"]}
    assert not (user.home / "provoked.yaml").exists()


def test_what_the_budget_leaves_out_is_listed(user, sound):
    found = user.json("provoke", *sound, "--budget", "0.01s", status=4)
    assert not found["tried"] and "after" in {row["factor"] for row in found["untried"]}
    assert "budget" in found["finding"]


def test_a_flake_is_not_blamed_on_a_condition(user, project):
    """It fails at every fifth run, whatever runs around it."""
    count = user.home / "count"
    script = f"echo >>{count}; test $(($(wc -l <{count}) % 5)) != 1 || {{ echo FAIL: x; exit 1; }}"
    job = project(ctest_project({"earlier": ":", "victim": script}))
    found = user.json("provoke", *recipe_of(user, job), "--repeat", "10", status=0)
    assert found["conditions"] == [] and "nothing tried made it likelier" in found["finding"]


def test_the_run_that_warms_caches_leaves_no_file_for_the_others(user, project):
    job = project(ctest_project({"earlier": "touch held", "victim": VICTIM + "touch held"}))
    user.run(*job, "--kernel-cache", "warm", *ALONE, status=0)
