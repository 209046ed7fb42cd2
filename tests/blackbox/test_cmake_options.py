"""CI's configure options mean the same however they are spelled, and stay on where they matter."""

import sys

from harness.history import LIT
from harness.projects import BUILD, CONFIGURE, HEAD, LIT_CONFIG, RUN_LIT
from harness.user import differences, step_logs


def test_an_option_with_a_type_is_the_same_option(user, project):
    lists = HEAD + "add_test(NAME t CONFIGURATIONS Debug COMMAND false)\n"
    steps = (f"{CONFIGURE} -DCMAKE_BUILD_TYPE:STRING=Debug", "ctest --test-dir build -C Debug")
    command = project({"CMakeLists.txt": lists}, steps=steps)
    same = user.json(*command, "--option=-DCMAKE_BUILD_TYPE=Debug", status=1)
    assert "options" not in differences(same)
    without = user.json(*command, "--without=-DCMAKE_BUILD_TYPE=Debug", status=None)
    assert differences(without)["options"]["local"] == "left out"


def test_werror_stays_on_for_a_failed_target_whatever_its_message(user, project):
    files = {
        "CMakeLists.txt": HEAD + "add_library(t t.c)\n",
        "t.c": f'#warning "{"long " * 150}"\nint t;\n',
    }
    steps = (f"CC=gcc {CONFIGURE} -GNinja -DCMAKE_COMPILE_WARNING_AS_ERROR:BOOL=ON", BUILD)
    result = user.json(*project(files, steps=steps), "--compiler", "clang", status=None)
    assert result["verdict"] in ("reproduced", "different-failure")
    assert "-Werror" not in differences(result)


def test_a_lit_behind_a_version_managers_shim_is_found(user, project):
    files = {"CMakeLists.txt": HEAD, "test/lit.cfg.py": LIT_CONFIG, "test/a.t": "RUN: false\n"}
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src/test"))
    version = user.home / ".pyenv/versions/3"
    user.write(version / "pyvenv.cfg", "home = /usr/bin\n")
    user.write(version / "bin/lit", "from lit.main import main\nprint('shimmed')\nmain()\n")
    (version / "bin/python3").symlink_to("/usr/bin/python3")
    packages = version / ("lib/python%d.%d/site-packages" % sys.version_info[:2])
    user.write(packages / "lit.pth", str(LIT))
    for name in ("lit", "python3"):
        shim = user.write(f".pyenv/shims/{name}", f'#!/bin/sh\nexec {version}/bin/{name} "$@"\n')
        shim.chmod(0o755)
    path = f"{user.home}/.pyenv/shims:/usr/bin:/bin"
    result = user.json(*command, env={"PATH": path}, status=1)
    assert "shimmed" in step_logs(result, "test")[0]
