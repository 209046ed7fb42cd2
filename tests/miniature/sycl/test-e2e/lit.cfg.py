"""As strict as upstream's: a scrubbed environment, and one architecture for each selector."""

import os
import re
import subprocess

import lit.formats

KNOWN_DEVICES = {
    "opencl": ("cpu", "gpu"),
    "level_zero": ("gpu",),
    "level_zero_v1": ("gpu",),
    "level_zero_v2": ("gpu",),
}

config.name = "SYCL"
config.suffixes = [".cpp"]
config.test_source_root = os.path.dirname(__file__)
config.test_format = lit.formats.ShTest(False)

root = os.path.dirname(os.path.dirname(config.dpcpp_compiler))
config.environment["PATH"] = f"{root}/bin:{config.environment['PATH']}"
config.environment["LD_LIBRARY_PATH"] = f"{root}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}"
for pair in filter(None, lit_config.params.get("extra_environment", "").split(",")):
    name, value = pair.split("=", 1)
    config.environment[name] = value

device = lit_config.params.get("sycl_devices", "")
backend, _, kind = device.partition(":")
if kind not in KNOWN_DEVICES.get(backend, ()):
    lit_config.fatal(f"Unsupported device {device}")
lit_config.note(f"Targeted devices: {device}")

plain = re.sub(r"^ext_oneapi_|_v\d$", "", backend)
selector = f"env ONEAPI_DEVICE_SELECTOR={plain}:{kind}"
if re.search(r"_v\d$", backend):
    selector = selector.replace("env", f"env UR_LOADER_USE_LEVEL_ZERO_V2={int(backend[-1]) - 1}")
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

config.available_features |= {plain, kind, "linux", f"arch-{min(architectures)}"}
flags = lit_config.params.get("cxx_flags", "")
config.substitutions += [
    ("%{build}", f"{config.dpcpp_compiler} {flags} -fsycl -fsycl-targets=spir64 %s"),
    ("%{run}", f"{selector} {lit_config.params.get('run_launcher', '')}"),
    ("%{l0_leak_check}", "env UR_L0_LEAKS_DEBUG=1"),
]
