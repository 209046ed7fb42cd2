"""Nothing that a test printed may command GitHub's runner from our own output."""

import json
import re

import yaml

from blackbox.results import cell, save
from blackbox.test_quarantine import BODY, FAILS, GEN12, quarantine

COMMANDS = "::error::one\n \u00a0::add-mask::two\nand ##[error]three"


def commands_in(text):
    """The runner trims a line before it looks for `::`, and finds `##[` anywhere."""
    text = re.sub(r"(?s)::stop-commands::(\S+)\n.*?::\1::\n", "", text)
    return [line for line in text.splitlines() if line.strip().startswith("::") or "##[" in line]


def test_reports_hold_none(user):
    failed = cell(GEN12, FAILS, failure={"message": COMMANDS})
    failed["tests"][0] |= {"output": COMMANDS, "reason": COMMANDS}
    matrix = save(user, failed)
    for option in ("--markdown", "--issue", "--html", "--junit", "-o"):
        shown = user.run("compare", matrix, option, "-").out
        assert "add-mask" in shown and not commands_in(shown), option
    assert json.loads(shown)["cells"][0]["tests"][0]["output"] == COMMANDS


def test_a_printed_recipe_holds_none_and_means_the_same(user):
    log = user.write("job.log", "FAIL: SYCL :: a.cpp (1 of 1)\n")
    shown = user.run("recipe", log, "--test", "SYCL :: ##[error]b.cpp").out
    assert not commands_in(shown)
    assert yaml.safe_load(shown)["failures"][0]["test"] == "SYCL :: ##[error]b.cpp"


def test_a_printed_patch_holds_none_and_applies(user):
    text = "// ##[error]\n" + BODY
    patched, _ = quarantine(user, cell(GEN12, FAILS), text=text)
    patch = (user.home / "disable.patch").read_text()
    assert "XFAIL" in patched and "##[error]" in patch and not commands_in(patch)
