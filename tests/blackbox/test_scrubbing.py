"""Reports are for other people, so they hold none of the user's paths, names or secrets."""

import re
from urllib.parse import unquote

import pytest

from blackbox.past import TEST, e2e_log
from blackbox.results import cell, save

GEN12, FAILS = "level_zero gpu intel_gpu_tgllp", (3, 3)
REPORTS = {"--markdown": "c.md", "--issue": "i.md", "--html": "p.html", "--junit": "j.xml"}
NAME = "quillon"

# Each report escapes some of these characters, and a table cuts long hexadecimal words short.
SECRETS = ("<hush_hush>&'|*", "c0ffee" * 8)
TELLTALES = ("hush", "c0ffee")


def reports(user, *command, options=tuple(REPORTS), **settings):
    """Returns the text of each report, and the link that --issue printed."""
    words = [word for option in options for word in (option, REPORTS[option])]
    done = user.run(*command, *words, **settings)
    texts = {option: (user.home / REPORTS[option]).read_text() for option in options}
    return texts | {"link": unquote(done.out.split()[-1])}


def assert_hidden(texts, *private):
    assert [(name, word) for name, text in texts.items() for word in private if word in text] == []


@pytest.mark.parametrize("linked", [False, True])
def test_a_replay_hides_them_and_its_comment_still_reproduces(user, project, tmp_path, linked):
    if linked:
        (user.home / ".cache").symlink_to(tmp_path)
    script = 'echo "$WHO in $(pwd -P) with $MY_TOKEN"; echo "$0:1: f: Assertion \\`y\' failed."'
    lists = "project(p NONE)\nenable_testing()\nadd_test(t sh ${CMAKE_SOURCE_DIR}/t.sh)\n"
    command = project({"CMakeLists.txt": lists, "t.sh": script + "; exit 1"})
    options = "--env", f"MY_TOKEN={SECRETS[0]}", "--env", f"WHO={NAME}"
    texts = reports(user, *command, *options, env={"USER": NAME}, status=1)
    assert_hidden(texts, str(user.home), str(tmp_path), NAME, *TELLTALES)
    assert all("USER in ~/.cache/cirepro/builds/" in texts[option] for option in REPORTS)
    assert "--source '~/clone'" in texts["--markdown"]
    user.run("replay", "c.md", "--source", "~/clone", "--yes", status=1)


def test_a_later_report_hides_the_secrets_of_an_earlier_matrix(user):
    recipe = user.recipe("range.cpp")
    varied = "env.MY_API_KEY=" + ",".join(SECRETS)
    texts = reports(user, "matrix", recipe, "--vary", varied, "--env", f"SYCL_X={user.home}/x")
    assert_hidden(texts, str(user.home), *TELLTALES)
    assert len(set(re.findall(r"\[secret \d+\]", texts["--html"]))) == 2

    texts = reports(user, "replay", recipe, options=["--issue"], status=1)
    assert "Where it fails" in texts["--issue"]
    assert_hidden(texts, str(user.home), *TELLTALES)


def test_someone_elses_result_is_scrubbed_too(user):
    theirs = cell(GEN12, FAILS) | {"directory": f"/home/{NAME}/.local/state/cirepro/results/1"}
    theirs["factors"]["host"] = "marlinspike@box"
    token = "ghp_" + "x" * 36
    theirs["tests"][0]["output"] = f"/scratch/{NAME}/a /home/{NAME}/b http://me:hush@proxy {token}"
    texts = reports(user, "compare", save(user, theirs, cell("opencl cpu", FAILS)))
    assert_hidden(texts, NAME, "marlinspike", "hush", token)
    assert "/scratch/USER/a ~/b http://[secret]@proxy" in texts["--junit"]


def test_a_name_that_ci_uses_as_a_word_is_left_in_the_recipe(user):
    failure = {"signature": "assert max > 0", "message": "Assertion `max > 0' failed."}
    result = save(user, cell(GEN12, FAILS, failure=failure))
    texts = reports(user, "compare", result, env={"USER": "max"})
    assert "`max > 0'" in texts["--markdown"] and "USER" not in texts["--markdown"]


def test_the_comment_of_a_triage_is_scrubbed(user):
    log = user.write("job.log", "\n".join(e2e_log({TEST: "login(Hush_hush_hush)"})))
    secret = {"MY_PASSWORD": "Hush_hush_hush"}
    text = user.run("triage", log, "--markdown", "-", env=secret, status=None).out
    assert "login([secret" in text and "hush" not in text


def test_secrets_are_found_inside_values_and_options(user, project):
    lists = "project(p NONE)\nenable_testing()\nadd_test(t sh ${CMAKE_SOURCE_DIR}/t.sh)\n"
    command = project({"CMakeLists.txt": lists, "t.sh": "env | grep Hush; echo error: x; exit 1"})
    settings = (
        "MYSQL_PWD=Hush1one",
        "AUTH_HEADER=Bearer Hush2two",
        "HEADER=Authorization: Basic Hush3three",
        "CONN=Server=x;Password=Hush4four;User=y",
        "HOOK=https://example.invalid/x?token=Hush5five&a=b",
        "SYCL_KERNEL_PATH_STYLE=visible",
    )
    options = [word for setting in settings for word in ("--env", setting)]
    texts = reports(user, *command, *options, "--option", "-DUPLOAD_TOKEN=Hush6six", status=1)
    assert_hidden(texts, "Hush")
    assert "visible" in texts["--markdown"] and "Server=x" in texts["--markdown"]
