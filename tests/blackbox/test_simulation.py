"""--simulate, on the stand-in driver. test_real_level_zero.py has the real one."""

import pytest

from harness.user import differences
from harness.world import IRIS

LEAK = "Leaks/sampler.cpp"
LEAKING = {"test": "sampler", "params": ("--param", "extra_environment=UR_L0_LEAKS_DEBUG=1")}
BY_HAND = {"NEOReadDebugKeys": "1", "SetCommandStreamReceiver": "1", "ProductFamilyOverride": "pvc"}


@pytest.fixture(autouse=True)
def driver_without_a_gpu(user, world):
    user.environment |= world.level_zero()


def test_a_leak_reproduces_on_each_simulated_gpu(user):
    recipe = user.recipe(**LEAKING)
    matrix = user.json("matrix", recipe, "--vary", "simulate=tgllp,dg2,bmg", status=None)
    tgllp, dg2, bmg = matrix["cells"]
    assert [cell["verdict"] for cell in (tgllp, dg2)] == ["reproduced"] * 2
    assert dg2["device"]["architecture"] == "intel_gpu_acm_g10" and dg2["device"]["simulated"]
    assert "simulated" in differences(tgllp)["device"]["local"]
    assert bmg["verdict"] == "inconclusive"
    assert "cannot simulate bmg_g21; it can simulate tgllp, acm_g10, pvc" in bmg["reason"]


@pytest.mark.parametrize(
    "options, shell",
    [
        (["--simulate", "pvc"], {}),
        ([f"--env={name}={value}" for name, value in BY_HAND.items()], {}),
        ([], BY_HAND),
    ],
    ids=["option", "env", "shell"],
)
def test_a_failed_assertion_proves_nothing_however_the_simulation_began(user, options, shell):
    result = user.json("replay", user.recipe("range.cpp"), *options, env=shell, status=4)
    assert "simulated and runs no kernel" in result["reason"]
    assert result["tests"][0]["observed"]["kind"] == "assertion"
    assert result["device"]["architecture"] == "intel_gpu_pvc"


def test_simulation_is_offered_only_for_what_it_can_show(user, world):
    no_device = world.opencl()
    offer = user.run("replay", user.recipe(**LEAKING), env=no_device, status=4).out
    assert "--simulate tgllp" in offer.split("Next:")[1]
    assert "--simulate" not in user.run("replay", user.recipe(), env=no_device, status=4).out


def test_exact_refuses_a_simulated_gpu(user):
    result = user.json("replay", user.recipe(**LEAKING), "--simulate", "tgllp", "--exact", status=4)
    assert "--exact" in result["reason"]


def test_devices_and_doctor_say_what_can_be_simulated(user):
    assert user.json("devices")["simulates"] == ["tgllp", "acm_g10", "pvc"]
    assert "--simulate" in user.run("devices").out
    checks = {check["name"]: check for check in user.json("doctor")["checks"]}
    assert "tgllp" in checks["simulation"]["detail"]

    no_driver = {"ZE_ENABLE_ALT_DRIVERS": "/dev/null"}
    checks = {check["name"]: check for check in user.json("doctor", env=no_driver)["checks"]}
    assert "libze-intel-gpu1" in checks["simulation"]["remedy"]
    recipe = user.recipe(**LEAKING)
    result = user.json("replay", recipe, "--simulate", "pvc", env=no_driver, status=4)
    assert "libze-intel-gpu1" in result["reason"]


@pytest.mark.parametrize("name", ["SetCommandStreamReceiver", "NEO_L0_SetCommandStreamReceiver"])
def test_a_mode_that_opens_a_socket_is_refused(user, name):
    """Only the stand-in is registered, so even a broken guard would open none."""
    recipe = user.recipe(**LEAKING)
    for arguments, shell in [
        (["replay", recipe, "--env", f"{name}=2"], {}),
        (["replay", recipe, "--env", f"{name}=4", "--dry-run"], {}),
        (["replay", recipe, "--simulate", "pvc"], {name: "04"}),
        (["devices"], {name: "2"}),
    ]:
        assert "open a socket" in user.run(*arguments, env=shell, status=2).err
    assert not (user.cache / "toolchains").exists()

    user.edit(recipe, lambda content: content.update(environment={name: "2"}))
    plan = user.run("replay", recipe, "--dry-run", "--yes").out
    mentions = [line for line in plan.splitlines() if name in line]
    assert mentions and all(line.startswith("#") for line in mentions)


def test_a_pass_on_opencl_says_nothing_of_a_leak_that_level_zero_found(user, world):
    patch = user.write(
        "fix.patch",
        f"--- a/sycl/test-e2e/{LEAK}\n+++ b/sycl/test-e2e/{LEAK}\n@@ -9,3 +9,2 @@\n"
        " {\n-    sycl::create_sampler();\n }\n",
    )
    options = user.recipe(**LEAKING), "--patch", patch, "--yes"
    assert "sees nothing on this device" in user.json("replay", *options, status=4)["reason"]
    user.run("replay", *options, env=world.level_zero(IRIS), status=0)
    mended = user.json("replay", *options, "--simulate", "tgllp", status=4)
    assert "CI's leak no longer shows" in mended["reason"]
