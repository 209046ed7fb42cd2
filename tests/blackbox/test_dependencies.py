"""The short replay tells a project from its dependencies, and says when those are not CI's."""

import functools
import hashlib
import http.server
import shutil
import subprocess
import tarfile
import threading

import pytest
import yaml
from small_jobs import log_of, recipe_of

from harness.history import git
from harness.projects import BUILD, CONFIGURE, CTEST, FAST, HEAD, PROGRAM, SCRIPT
from harness.user import differences

SHORT = "--rung", "test"
FIXED = "--rev", "changed"


def commit_files(user, name, files, tag="v1"):
    git(user.home, "init", "--quiet", name)
    for path, text in files.items():
        user.write(f"{name}/{path}", text)
    git(user.home / name, "add", "--all")
    git(user.home / name, "commit", "--quiet", "--message", tag)
    git(user.home / name, "tag", tag)
    return user.home / name


def checkout_of(repository, path, commit):
    return (
        f"##[group]Run actions/checkout@v4\nwith:\n  path: {path}\n##[endgroup]\n"
        f"Syncing repository: {repository}\nWorking directory is '/ci/app/app/{path}'\n"
        f"[command]/usr/bin/git log -1 --format=%H\n{commit * 40}\n"
    )


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "path, dependency",
    [
        ("src/ext", "cmake -S src/ext -B src/ext/build"),
        ("ext", "cmake -S ext -B deps/build"),
        (None, "cd src; git clone https://example.invalid/ext.git; cd ext; cmake -B build"),
        (None, "cmake -S src/ext -B ext-build"),
        (None, "cmake -S /tmp/ext -B /tmp/ext/build"),
    ],
)
def test_a_dependency_is_not_the_project(user, path, dependency, order):
    checkouts = [checkout_of("us/app", "src", "a")] + [checkout_of("x/ext", path, "b")] * bool(path)
    tree = dependency.split()[-1]
    scripts = (
        f"{dependency} -DTHEIRS=1; cmake --build {tree} --target theirs",
        f"{CONFIGURE} -DOURS=1; {BUILD} --target ours",
    )
    steps = log_of(*scripts[::order], CTEST).split("1" * 40 + "\n")[1]
    user.write("job.log", "".join(checkouts[::order]) + steps)
    recipe = recipe_of(user)
    assert recipe["source"] == {"repository": "us/app", "commit": "a" * 40}
    assert recipe["configure"] == {"tool": "cmake", "args": ["-DOURS=1"]}
    assert recipe["targets"] == ["ours"]
    assert "CI configured ext too, which is not replayed" in recipe["doubts"]


def package(user, directory, version):
    user.write(f"{directory}/DepConfig.cmake", f"set(Dep_VERSION {version})\n")
    return user.home / directory


def finds_dep(report=""):
    test = 'add_test(NAME t COMMAND test "v${Dep_VERSION}" != v1.9)'
    return {"CMakeLists.txt": f"{HEAD}find_package(Dep QUIET)\n{report}\n{test}"}


@pytest.mark.parametrize("way", ["option", "variable", "download"])
def test_a_dropped_location_is_a_doubt(user, project, way):
    place = package(user, "dep", "1.9")
    configure = {
        "option": f"{CONFIGURE} -DDep_DIR={place}",
        "variable": (CONFIGURE, {"Dep_DIR": str(place)}),
        "download": f"cp -r {place} src/dep; {CONFIGURE} -DDep_DIR=$PWD/src/dep",
    }[way]
    command = project(finds_dep(), steps=(configure, CTEST))
    assert "CI's Dep_DIR is not replayed" in user.json(*command, *SHORT, status=4)["reason"]
    user.run(*command, *SHORT, f"--option=-DDep_DIR={place}", status=1)


def test_what_no_linux_build_reads_is_no_doubt(user, project):
    variables = {"TBB_LINK": "https://example.invalid/tbb_offline.exe", "INSTALL_DIR": "/opt/out"}
    steps = ((f"{CONFIGURE} -DCMAKE_INSTALL_LIBDIR=/opt/lib", variables), (CTEST, variables))
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -z "$ONLY_IN_CI"'}
    user.run(*project(files, steps=steps, machine={"ONLY_IN_CI": "1"}), *SHORT, status=0)


@pytest.mark.parametrize("rung", ["test", "steps"])
def test_another_version_of_a_package_is_a_difference_and_a_doubt(user, project, rung):
    package(user, "old/lib/cmake/Dep", "1.5")
    package(user, "new/lib/cmake/Dep", "1.9")
    files = finds_dep('message(STATUS "Found Dep ${Dep_VERSION}")')
    command = project(files, machine={"CMAKE_PREFIX_PATH": f"{user.home}/new"})
    for _ in ("cold", "warm"):
        old = {"CMAKE_PREFIX_PATH": f"{user.home}/old"}
        result = user.json(*command, "--rung", rung, env=old, status=4)
        assert "Dep was 1.9 in CI, and is 1.5 here" in result["reason"]
        assert differences(result)["found.Dep"]["local"] == "1.5"


def test_cmakes_ways_of_naming_a_version(user):
    said = """-- Found ZLIB: /lib/libz.so (found suitable version "1.3", minimum required is "1.2")
-- Found Threads: TRUE
--   Found hwloc, version 2.9.0
-- Could NOT find OpenMP (missing: OpenMP_C_FOUND)
-- Found Qt version 6.8.1
-- Found the sources
"""
    user.write("job.log", log_of(CONFIGURE).replace("1/1 Test", said + "1/1 Test"))
    assert recipe_of(user)["found"] == dict(
        ZLIB="1.3", Threads="found", hwloc="2.9.0", OpenMP="not found", Qt="6.8.1"
    )


def test_a_driver_in_the_build_is_kept(user, project):
    lists = SCRIPT + 'file(WRITE ${CMAKE_BINARY_DIR}/icd/own.icd "libown.so")\n'
    files = {"CMakeLists.txt": lists, "t.sh": '! grep libown "$OCL_ICD_VENDORS/own.icd"'}
    command = project(files, steps=(CONFIGURE, f"OCL_ICD_VENDORS=$PWD/build/icd {CTEST}"))
    user.run(*command, *SHORT, status=1)
    user.write("driver/pocl.icd", "libpocl.so.2\n")
    result = user.json(*command, *SHORT, "--driver", "driver", status=0)
    assert differences(result)["env.OCL_ICD_VENDORS"]["ci"] == "{build}/icd"


@pytest.mark.parametrize("failing", ["Debug", "Release"])
@pytest.mark.parametrize("separator", ["\n", None])
def test_the_configuration_that_failed_is_kept(user, project, failing, separator):
    tests = [f"{CTEST} -C Debug", f"{CTEST} -C Release"]
    steps = (
        f"{CONFIGURE} -G 'Ninja Multi-Config' -DCMAKE_C_FLAGS_{failing.upper()}=-DFAST",
        f"{BUILD} --config Debug\n{BUILD} --config Release",
        *([separator.join(tests)] if separator else tests),
    )
    user.run(*project({"CMakeLists.txt": PROGRAM, "t.c": FAST}, steps=steps), *SHORT, status=1)


def fetches(details):
    return HEAD + (
        f"include(FetchContent)\nFetchContent_Declare(Dep {details})\n"
        "FetchContent_MakeAvailable(Dep)\nadd_test(NAME t COMMAND sh ${dep_SOURCE_DIR}/t.sh)\n"
    )


def objects_in(reply):
    """How many git sent. Its pack is cut into packets at any byte."""
    pack = b""
    while reply:
        length = max(int(reply[:4], 16), 4)
        packet, reply = reply[4:length], reply[length:]
        pack += packet[1:] if packet.startswith(b"\1") else b""
    return int.from_bytes(pack[8:12], "big")


@pytest.fixture
def served(user):
    """The address of a server of the user's home, and the list of the files that it has sent."""
    sent = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if "/info/refs" in self.path:
                return self.ask_git()
            sent.append(self.path)
            super().do_GET()

        def ask_git(self):
            path, _, query = self.path.partition("?")
            variables = {
                "GIT_PROJECT_ROOT": user.home,
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "PATH_INFO": path,
                "QUERY_STRING": query,
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            said = subprocess.run(
                ["git", "http-backend"], env=variables, input=body, capture_output=True
            ).stdout
            if self.command == "POST" and objects_in(said.partition(b"\r\n\r\n")[2]):
                sent.append(path)
            status = b"404 Gone" if said.startswith(b"Status") else b"200 OK"
            self.wfile.write(b"HTTP/1.0 " + status + b"\r\n" + said)

        do_POST = ask_git

        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=user.home)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", sent
        server.shutdown()


@pytest.mark.parametrize("shallow", ["", "GIT_SHALLOW ON"])
def test_a_repository_is_fetched_once_for_all_trees(user, project, served, shallow):
    address, sent = served

    def pinning(tag):
        return {"CMakeLists.txt": fetches(f"GIT_REPOSITORY {address}/dep GIT_TAG {tag} {shallow}")}

    commit_files(user, "dep", {"t.sh": "false"})
    command = (*project(pinning("v1"), pinning("v2"), (CONFIGURE, CTEST)), *SHORT)
    sent.clear()
    user.run(*command, status=1)
    user.run(*command, "--option=-DTREE=2", status=1)
    assert len(sent) == 1
    commit_files(user, "dep", {"t.sh": "true"}, "v2")
    user.run(*command, *FIXED, status=0)
    shutil.rmtree(user.home / "dep")
    user.run(*command, "--option=-DTREE=3", status=1)
    assert [path.name for path in user.cache.glob("downloads/*")] == ["cmake.untrusted"]


@pytest.mark.parametrize(
    "name, hashed, downloads", [("dep-1.0", False, 1), ("dep", True, 1), ("main", False, 2)]
)
def test_a_pinned_archive_is_fetched_once(user, project, served, name, hashed, downloads):
    address, sent = served
    path = user.home / f"{name}.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        archive.add(user.write("t.sh", "false"), "dep/t.sh")
    details = f"URL {address}/{path.name}"
    if hashed:
        details += f" URL_HASH SHA256={hashlib.sha256(path.read_bytes()).hexdigest()}"
    command = project({"CMakeLists.txt": fetches(details)}, steps=(CONFIGURE, CTEST))
    sent.clear()
    for tree in (1, 2):
        user.run(*command, *SHORT, f"--option=-DTREE={tree}", status=1)
    assert len(sent) == downloads


def test_a_download_can_be_supplied(user, project):
    commit_files(user, "dep", {"t.sh": "false"})
    lists = fetches(f"GIT_REPOSITORY file://{user.home}/dep GIT_TAG v1")
    command = project({"CMakeLists.txt": lists}, steps=(CONFIGURE, CTEST))
    copy = (user.home / "dep").rename(user.home / "copy")
    user.run(*command, *SHORT, f"--option=-DFETCHCONTENT_SOURCE_DIR_DEP={copy}", status=1)


def test_the_e2e_tests_run_through_ur_test(user):
    def step(title, body):
        return f"##[group]Run {title}\n{body}\n##[endgroup]\n"

    def script(text, **variables):
        listed = "".join(f"\n  {name}: {value}" for name, value in variables.items())
        return step(text, f"{text}\nshell: bash -e {{0}}\nenv:{listed}")

    def artifact(verb, name):
        return step(f"actions/{verb}-artifact@v4", f"with:\n  name: {name}")

    def lit(options):
        run = '"$PYTHON" devops/scripts/ur-test run "$TEST_TYPE" "$BUILD_DIR" "$GITHUB_WORKSPACE"'
        return script(run, TEST_TYPE="e2e", BUILD_DIR="build-e2e", EXTRA_LIT_OPTS=options)

    start = checkout_of("intel/llvm", "llvm", "a")
    build = script("python3 llvm/buildbot/configure.py -o build") + artifact("upload", "sycl_linux")
    build += lit("--timeout 600 --param test-mode=build-only --param spirv-backend=True")
    build += artifact("upload", "e2e-Build") + artifact("upload", "e2e_bin")
    user.write("build.log", start + build)
    run = artifact("download", "sycl_linux") + artifact("download", "e2e_bin")
    run += lit("--param test-mode=run-only --param sycl_devices=level_zero:gpu;opencl:cpu")
    run += script('"$PYTHON" devops/scripts/ur-test filter-log "$LOG_FILE"', LOG_FILE="e2e.log")
    user.write("job.log", start + run + "FAIL: SYCL :: Basic/a.cpp (1 of 1)\n")
    recipe = yaml.safe_load(user.run("recipe", "job.log", "--build-log", "build.log").out)
    assert recipe["lit"]["test-mode"] == "run-only" and "doubts" not in recipe
    assert recipe["test_build"]["lit"] == {"test-mode": "build-only", "spirv-backend": "True"}
