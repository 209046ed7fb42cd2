"""Planted faults, from their logs and from their recipes in recipes/."""

import pytest

from harness.world import ROOT

EMULATED = ("--param", "extra_environment=NEOReadDebugKeys=1,CreateMultipleRootDevices=2")


@pytest.mark.parametrize(
    "job, signature",
    [
        ({"test": "barrier_event"}, "leak: Event -"),
        (
            {"test": "sampler", "params": ("--param", "extra_environment=UR_L0_LEAKS_DEBUG=1")},
            "leak: Sampler",
        ),
        (
            {
                "test": "two_devices",
                "device": "opencl:cpu",
                "params": EMULATED,
                "machine": {"POCL_DEVICES": "pthread pthread"},
            },
            "double free",
        ),
        (
            {
                "test": "cached",
                "params": ("--param", "extra_environment=SYCL_CACHE_PERSISTENT=1"),
                "tries": 2,
            },
            "INVALID_BINARY",
        ),
    ],
)
def test_a_planted_fault_is_reproduced_from_its_log(user, job, signature):
    result = user.json("run", user.failed_job(**job), status=1)
    assert (
        result["match"] == "signature" and signature in result["tests"][0]["observed"]["signature"]
    )


@pytest.mark.parametrize(
    "recipe", sorted((ROOT / "recipes").glob("*.yaml")), ids=lambda path: path.stem
)
def test_every_example_reproduces(user, world, recipe):
    assert (
        user.json("replay", recipe, "--source", world.clone, "--yes", status=1)["match"]
        == "signature"
    )


@pytest.mark.parametrize(
    "name, remedy",
    [
        ("program-freed-twice", ["--emulate-devices", "1"]),
        ("warm-kernel-cache", ["--kernel-cache", "cold"]),
    ],
)
def test_an_example_needs_its_condition(user, world, name, remedy):
    user.run(
        "replay", ROOT / f"recipes/{name}.yaml", "--source", world.clone, "--yes", *remedy, status=0
    )


def test_a_recipe_round_trips_however_it_was_saved(user):
    recipe = user.recipe("range.cpp")
    clean = recipe.read_text()
    assert "/__w" not in clean and str(user.home) not in clean and len(clean.splitlines()) < 70
    for text in (clean, clean.replace("\n", "\r\n"), "\ufeff" + clean, clean.rstrip()):
        assert (
            user.json("replay", user.write("saved.yaml", text), "--device", "cuda:gpu", status=4)[
                "recipe"
            ]
            == clean
        )
