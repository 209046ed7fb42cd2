"""As strict as upstream's: a scrubbed environment, and one architecture for each selector."""

import os
import re
import site
import subprocess

site.addsitedir(os.path.dirname(__file__))
from e2e_format import EndToEndTest  # noqa: E402

KNOWN_DEVICES = {
    "opencl": ("cpu", "gpu"),
    "level_zero": ("gpu",),
    "level_zero_v1": ("gpu",),
    "level_zero_v2": ("gpu",),
}

config.name = "SYCL"
config.suffixes = [".cpp"]
config.test_source_root = os.path.dirname(__file__)
config.test_format = EndToEndTest()

root = os.path.dirname(os.path.dirname(config.dpcpp_compiler))
config.environment["PATH"] = f"{root}/bin:{config.environment['PATH']}"
config.environment["LD_LIBRARY_PATH"] = f"{root}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}"
for pair in filter(None, lit_config.params.get("extra_environment", "").split(",")):
    name, value = pair.split("=", 1)
    config.environment[name] = value

config.test_mode = lit_config.params.get("test-mode", "full")
config.available_features |= {
    "full": {"linux", "build-mode", "run-mode"},
    "build-only": {"linux", "build-mode"},
    "run-only": {"linux", "run-mode"},
}[config.test_mode]
flags = lit_config.params.get("cxx_flags", "")
if lit_config.params.get("test-preview-mode", "False") != "False":
    config.available_features.add("preview-mode")
    flags += " -D__INTEL_PREVIEW_BREAKING_CHANGES"

devices = lit_config.params.get("sycl_devices", "").split(";")
if config.test_mode == "build-only":
    devices = []
lit_config.note(f"Targeted devices: {', '.join(devices)}")

launcher = lit_config.params.get("run_launcher", "")
own_features, config.device_prefixes = {}, {}
for device in devices:
    backend, _, kind = device.partition(":")
    if kind not in KNOWN_DEVICES.get(backend, ()):
        lit_config.fatal(f"Unsupported device {device}")
    plain = re.sub(r"^ext_oneapi_|_v\d$", "", backend)
    selector = f"env ONEAPI_DEVICE_SELECTOR={plain}:{kind}"
    if re.search(r"_v\d$", backend):
        adapter = f"UR_LOADER_USE_LEVEL_ZERO_V2={int(backend[-1]) - 1}"
        selector = selector.replace("env", f"env {adapter}")
    listing = subprocess.run(
        f"{selector} sycl-ls --verbose",
        shell=True,
        env=config.environment,
        text=True,
        capture_output=True,
    ).stdout
    architectures = set(re.findall(r"Architecture: (\S+)", listing)) or {"unknown"}
    if len(architectures) > 1 or f"{plain}:{kind}" not in listing:
        lit_config.fatal(f"Cannot detect architecture for {device}: found {sorted(architectures)}")
    lit_config.note(f"Architectures for {device}: {min(architectures)}")
    own_features[device] = {plain, kind, f"arch-{min(architectures)}"}
    config.device_prefixes[device] = f"{selector} {launcher}"
    config.available_features |= {f"any-device-is-{plain}", f"any-device-is-{kind}"}

config.device_features = {
    device: features | config.available_features for device, features in own_features.items()
}
config.substitutions += [
    ("%{build}", f"{config.dpcpp_compiler} {flags} -fsycl -fsycl-targets=spir64 %s"),
    ("%{run-unfiltered-devices}", launcher),
    ("%{run-aux}", ""),
    ("%{l0_leak_check}", "env UR_L0_LEAKS_DEBUG=1"),
]
