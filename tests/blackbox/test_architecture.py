"""The source's folders and modules include only downward."""

import collections
import graphlib
import re

from harness.world import ROOT

LAYERS = [
    "cli",
    "bundle",
    "quarantine",
    "report",
    "study",
    "remote",
    "replay",
    "doctor",
    "runner",
    "placement",
    "toolchain",
    "steps",
    "source",
    "exec",
    "result",
    "recipe",
    "triage",
    "job",
    "fetch",
    "log",
    "match",
    "output",
    "failure",
    "lines",
    "device",
    "base",
]


def test_folders_include_only_downward():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir() if path.is_dir())
    for path in (ROOT / "src").rglob("*.[ch]"):
        included = set(re.findall(r'#include "(\w+)/', path.read_text()))
        assert included <= set(LAYERS[LAYERS.index(path.parent.name) :]), path


def test_no_module_includes_itself_through_others():
    """A module is a header with the source file of the same name."""
    includes = collections.defaultdict(set)
    for path in (ROOT / "src").rglob("*.[ch]"):
        module = f"{path.parent.name}/{path.stem}"
        includes[module] |= set(re.findall(r'#include "(\w+/\w+)\.h"', path.read_text())) - {module}
    assert len(list(graphlib.TopologicalSorter(includes).static_order())) >= len(includes) > 100


def test_the_architecture_page_names_only_what_exists():
    page = (ROOT / "src/README.md").read_text()
    assert re.findall(r"(?m)^\| `(\w+)/` \|", page) == LAYERS
    for name in re.findall(r"`([\w/]+\.(?:[ch]|py))`", page):
        assert [*ROOT.glob(f"src/**/{name}"), *ROOT.glob(f"tests/*/{name}")], name
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.h"))
    for name in re.findall(r"`([A-Z][a-z]\w*|[a-z]+_\w+)(?:\(\))?`", page):
        assert re.search(rf"\b{name}\b", code), name
