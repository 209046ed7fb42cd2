"""Result files made up from a released one, for tests of what reads results and runs nothing."""

import copy
import json
from pathlib import Path

import yaml

MATRIX = json.loads((Path(__file__).parent.parent / "formats/matrix-1.json").read_text())
TEST = "SYCL :: Basic/large_work_group.cpp"


def device(words):
    """`words` is the backend, the type, and then any architecture and adapter."""
    return dict(zip(("backend", "type", "architecture", "adapter"), words.split()))


def cell(where, outcomes, ci="level_zero gpu intel_gpu_tgllp", failure=(), **recipe_fields):
    """`outcomes` maps each test to its failures and its runs, or is that pair for TEST."""
    made = copy.deepcopy(MATRIX["cells"][0])
    model = made["tests"].pop()
    recipe = yaml.safe_load(made["recipe"]) | {"device": device(ci)} | recipe_fields
    expected = recipe["failures"].pop() | dict(failure)
    for name, (failures, runs) in (
        outcomes if isinstance(outcomes, dict) else {TEST: outcomes}
    ).items():
        verdict = "reproduced" if failures else "not-reproduced" if runs else "inconclusive"
        recipe["failures"].append(expected | {"test": name})
        counts = {"verdict": verdict, "reproductions": failures, "runs": runs}
        made["tests"].append(model | counts | {"test": name, "expected": recipe["failures"][-1]})
    deciding = max(made["tests"], key=lambda test: test["reproductions"])
    made |= {key: deciding[key] for key in ("verdict", "reproductions", "runs")}
    return made | {
        "device": device(where),
        "ci_device": device(ci),
        "factors": {"device": where.replace(" ", ":")},
        "recipe": yaml.safe_dump(recipe),
    }


def save(user, *cells):
    return user.write("matrix.json", json.dumps(MATRIX | {"cells": cells}))
