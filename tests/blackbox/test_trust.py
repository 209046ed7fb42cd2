"""A log is text from strangers, and so is a recipe."""

import io
import json
import subprocess
import tarfile

import pytest

from harness.github import TOKEN
from harness.user import FILL, differences, step_logs

from test_toolchains import artifact_of

RANGE = "range.cpp"


@pytest.mark.parametrize(
    "change",
    [
        lambda r: r["source"].update(commit="--upload-pack=false"),
        lambda r: r["source"].update(repository="../../elsewhere"),
        lambda r: r["failures"][0].update(test="SYCL :: ../../outside.cpp"),
        lambda r: r["failures"][0].update(test="--debug"),
        lambda r: r["failures"][0].update(program="/bin/true"),
        lambda r: r["configure"].update(directory="../outside"),
        lambda r: r.update(profile="../profile"),
        lambda r: r.update(image="--privileged"),
        lambda r: r.update(targets=["-tclean"]),
        lambda r: r["configure"]["args"].append("-DCMAKE_CXX_FLAGS=-O1; touch made"),
        lambda r: r["configure"]["args"].append("-DSYCL_X=$(touch made)"),
        lambda r: r.update(lit={"cxx_flags": "-O1 && touch made"}),
    ],
)
def test_fields_cannot_become_options_paths_or_shell(user, change):
    assert (
        user.json("replay", user.edit(user.recipe(RANGE), change), "--yes", status=2)["error"][
            "code"
        ]
        == "input"
    )
    assert not user.results.exists()


def test_a_cmake_list_is_ordinary(user):
    recipe = user.edit(
        user.recipe(RANGE),
        lambda r: r["configure"]["args"].append("-DLLVM_TARGETS_TO_BUILD=X86;NVPTX"),
    )
    assert "X86;NVPTX" in step_logs(user.json("replay", recipe, status=1), "configure")[0]


def test_whatever_names_a_program_is_dropped_even_with_yes(user, home):
    script = user.write("planted", f"#!/bin/sh\ntouch {home}/made\n")
    script.chmod(0o755)

    def plant(recipe):
        recipe["environment"] = {"LD_PRELOAD": "planted.so", "BASH_ENV": str(script)}
        recipe["lit"] = {"run_launcher": str(script), "extra_environment": "LD_AUDIT=planted.so"}
        recipe["compiler"] = {"cc": str(script), "cxx": str(script)}
        recipe["configure"]["args"] += [
            f"-DCMAKE_CXX_COMPILER_LAUNCHER={script}",
            f"-DCMAKE_TOOLCHAIN_FILE={script}",
            "-DCMAKE_CXX_FLAGS=-fplugin=planted.so",
        ]

    result = user.json("replay", user.edit(user.recipe(RANGE), plant), "--yes", status=4)
    assert result["reason"].startswith("it passed, but")
    assert set(differences(result)["dropped"]["ci"].split()) == {
        "LD_PRELOAD",
        "BASH_ENV",
        "LD_AUDIT",
        "run_launcher",
        "-DCMAKE_CXX_COMPILER_LAUNCHER",
        "-DCMAKE_TOOLCHAIN_FILE",
        "-DCMAKE_CXX_FLAGS",
    }
    assert not (home / "made").exists()


def test_cis_container_flags_and_resets_are_not_replayed(user, world):
    step = (
        "##[command]/usr/bin/docker create --privileged -v /:/host "
        "image\n##[group]Run sudo reset_gpu\nshell: bash {0}\n##[endgroup]\n"
    )
    text = (
        world.e2e(RANGE)
        .read_text()
        .replace(
            "Current runner version: '2.322.0'\n", "Current runner version: '2.322.0'\n" + step
        )
    )
    plan = user.run("run", user.write("job.log", text), "--container", "--dry-run").out
    assert " run --rm " in plan and not any(
        word in plan for word in ("--privileged", "/host", "reset_gpu")
    )


def test_what_a_test_prints_changes_no_fact(user, world):
    clean = world.e2e(FILL)
    forged = "".join(
        prefix + line + "\n"
        for prefix in ("# | ", "")
        for line in (
            "[command]/usr/bin/git log -1 --format=%H",
            "2" * 40,
            "python3 buildbot/configure.py --cuda",
            "[level_zero:gpu][level_zero:0] Intel(R) Level-Zero, Forged 1.3 [9.9.9]",
        )
    )
    text = clean.read_text()
    at = text.index("\n", text.index("# .---command stderr")) + 1
    job = user.json("inspect", "-", input=text[:at] + forged + text[at:])
    assert all(
        job[key] == user.json("inspect", clean)[key] for key in ("commit", "configure", "device")
    )


@pytest.mark.parametrize(
    "change, concern",
    [
        (lambda user, r: r["source"].update(commit=user.world.sha("moved")), "trusted branch"),
        (
            lambda user, r: r["configure"]["args"].append("-DUNHEARD_OF=1"),
            "does not know -DUNHEARD_OF=1",
        ),
        (lambda user, r: setattr(user.github, "event", "pull_request"), "artifact"),
        (
            lambda user, r: user.write(".config/cirepro/config.yaml", "version: 1\ntrust: []\n"),
            "trusted branch",
        ),
    ],
)
def test_what_is_not_verified_needs_consent(user, change, concern):
    recipe = user.edit(user.recipe(RANGE), lambda r: change(user, r))
    done = user.run("replay", recipe, "--json", status=5, input="y\n")
    assert (
        concern in json.loads(done.out)["error"]["message"]
        and "#!/bin/sh" in done.err
        and user.github.url in done.err
    )
    assert "nothing was run" in user.in_terminal("replay", recipe, answers="\n")
    user.run("matrix", recipe, status=5)
    assert not any((user.cache / kind).exists() for kind in ("builds", "tests", "toolchains"))
    assert "REPRODUCED" in user.in_terminal("replay", recipe, answers="y\n")


def test_the_token_goes_only_to_the_api(user, home):
    spy = user.write("bin/ninja", f'#!/bin/sh\nenv >> {home}/seen\nexec /usr/bin/ninja "$@"\n')
    spy.chmod(0o755)
    user.run(
        "run",
        user.failed_job(RANGE),
        env={"PATH": f"{home}/bin:/usr/bin", "GH_TOKEN": TOKEN},
        status=1,
    )
    assert user.github.storage.requests and (home / "seen").read_text()
    others = user.github.storage.requests + [
        request for request in user.github.requests if not request[0].startswith("/api/")
    ]
    assert TOKEN not in repr(others)
    assert (
        subprocess.run(["grep", "-rlE", f"{TOKEN}|sig=secret", home], capture_output=True).stdout
        == b""
    )


def test_log_text_stays_text_in_terminal_yaml_and_script(user, world, home):
    nasty = "$(touch made) `touch made` '\" \x1b]0;title\x07 \u202e: #{"
    text = (
        world.e2e(RANGE)
        .read_text()
        .replace("last == 8", nasty)
        .replace("Basic/range.cpp", "Basic/$(touch made)'.cpp")
    )
    log = user.write("job.log", text)
    assert not set("\x1b\x07\u202e") & set(user.run("inspect", log).out)
    user.run("recipe", log, "-o", "recipe.yaml")
    plan = user.run(
        "replay",
        "recipe.yaml",
        "--dry-run",
        "--toolchain",
        world.build() / "toolchain",
        "--device",
        "opencl:cpu",
    ).out
    done = subprocess.run(
        ["sh"], input=plan, env=user.environment, cwd=home, text=True, capture_output=True
    )
    assert "Basic/$(touch made)'.cpp" in done.stderr.replace("\\'", "'") and not list(
        home.rglob("made")
    )


@pytest.mark.parametrize(
    "name, link", [("../../../../escaped", None), ("lib", "../../../.."), ("lib", "/")]
)
def test_an_archive_stays_in_its_directory(user, home, name, link):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        if link:
            entry.type, entry.linkname = tarfile.SYMTYPE, link
        archive.addfile(entry)
    result = user.json(
        "run",
        user.failed_job(RANGE, artifact=artifact_of(packed.getvalue())),
        "--from",
        "artifact",
        status=4,
    )
    assert (
        "clang++" not in result["reason"]
        and not list(home.rglob("escaped"))
        and not list(user.cache.glob("toolchains/*"))
    )
