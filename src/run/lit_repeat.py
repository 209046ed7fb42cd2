"""Runs lit so that each test is repeated, and compiled only once where that is safe.

Usage: lit_repeat.py RESULTS RUNS COPIES ENOUGH SECONDS split|whole NAME,... LIT [ARGUMENT...]

Every run goes through the suite's own format, so its RUN lines, features and XFAIL marks are
lit's. Each is appended to RESULTS as one line of JSON, shaped like lit's own result file.
The named variables are passed on to the tests.
"""

import fcntl
import importlib
import json
import multiprocessing
import os
import re
import runpy
import sys
import time
from typing import Any, Dict, List, Optional

RESULTS = sys.argv[1]
RUNS, COPIES, ENOUGH, SECONDS = (int(word) for word in sys.argv[2:6])
MAY_SPLIT = sys.argv[6] == "split"
LIT = os.path.realpath(sys.argv[8])
FORWARDED = [name for name in sys.argv[7].split(",") if name]

COMPILE = re.compile(
    r"(?:%dbg\([^)]*\))?\s*(?:\S*/)?(?:(?:dp)?clang(?:\+\+)?|icp?x|g?cc|[gc]\+\+)(?:-\d+)?"
    r"(?![^|;&<>]*[|;&<>])\s(?:.*\s)?-o\s+(/\S+)"
)
REWRITE = re.compile(r"\b(?:rm|mv|cp|ln|touch|chmod|strip|(?:llvm-)?objcopy)\s.*|>\s*\S+|-o\s+\S+")
FAILED = ("FAIL", "TIMEOUT", "XPASS")

sys.path.insert(0, os.path.dirname(LIT))
runner: Any = importlib.import_module("lit.TestRunner")
worker: Any = importlib.import_module("lit.worker")
execute_once, run_script = worker._execute, runner._runShTest


def compiled_files(script: List[str], temporary: str) -> Dict[int, str]:
    """The output of each line that need not run again; none if the script cannot be split."""
    outputs = {i: found.group(1) for i, found in enumerate(map(COMPILE.match, script)) if found}
    if not all(map(os.path.isfile, outputs.values())) or len(set(outputs.values())) < len(outputs):
        return {}

    def files_in(text: str) -> List[str]:
        return re.findall(re.escape(temporary) + r"[^\s*?;|'\"]*", text)

    for index, line in enumerate(script):
        if index in outputs:
            continue
        compiled_later = " ".join(script[i] for i in outputs if i > index)
        if any(name in compiled_later for name in files_in(line)):
            return {}
        rewritten = files_in(" ".join(REWRITE.findall(line)))
        if any(output.startswith(name) for name in rewritten for output in outputs.values()):
            return {}
    return outputs


def move_aside(script: List[str], outputs: List[str], old: str, new: str) -> List[str]:
    """Gives a copy temporary files of its own, with the compiled ones linked in."""
    for output in outputs:
        link = output.replace(old, new)
        os.makedirs(os.path.dirname(link), exist_ok=True)
        if not os.path.exists(link):
            os.link(output, link)
    return [line.replace(old, new) for line in script]


def run(test: Any, config: Any, split: bool, copy: Optional[int] = None) -> Any:
    def run_reduced(case: Any, settings: Any, shell: bool, script: List[str], base: str) -> Any:
        directory = os.path.dirname(base)
        outputs = compiled_files(script, directory) if split else {}
        script = [line for index, line in enumerate(script) if index not in outputs] or script
        if copy is not None:
            own = os.path.join(directory, f"copy{copy}")
            script = move_aside(script, list(outputs.values()), directory, own)
            base = base.replace(directory, own)
        return run_script(case, settings, shell, script, base)

    runner._runShTest = run_reduced
    fresh = type(test)(test.suite, test.path_in_suite, test.config, test.file_path)
    fresh.setResult(execute_once(fresh, config))
    result = fresh.result
    entry = {"name": test.getFullName(), "code": result.code.name, "output": result.output}
    with open(RESULTS, "a", encoding="ascii") as results:
        fcntl.flock(results, fcntl.LOCK_EX)
        results.write(json.dumps({"tests": [entry]}) + "\n")
    return result


def run_side_by_side(test: Any, config: Any, count: int) -> int:
    """Returns how many failed. lit's workers may not start processes through multiprocessing."""
    children = []
    for copy in range(count):
        children.append(os.fork())
        if not children[-1]:
            try:
                os._exit(run(test, config, MAY_SPLIT, copy).code.name in FAILED)
            finally:
                os._exit(2)
    return sum(os.waitpid(child, 0)[1] != 0 for child in children)


def execute_repeatedly(test: Any, config: Any) -> Any:
    deadline = time.monotonic() + SECONDS if SECONDS else float("inf")
    for name in FORWARDED:
        # A suite that selects a device knows better which adapter its tests are for.
        if name != "ONEAPI_DEVICE_SELECTOR" or name not in test.config.environment:
            test.config.environment[name] = os.environ[name]
    first = run(test, config, split=False)
    done, failures = 1, int(first.code.name in FAILED)
    repeatable = first.code.name in ("PASS", "XFAIL") + FAILED
    while repeatable and done < RUNS and time.monotonic() < deadline and not 0 < ENOUGH <= failures:
        print(f"[{done}/{RUNS}] {test.getFullName()}", flush=True)
        count = min(COPIES, RUNS - done)
        if COPIES > 1:
            failures += run_side_by_side(test, config, count)
        else:
            failures += run(test, config, MAY_SPLIT).code.name in FAILED
        done += count
    return first


worker._execute = execute_repeatedly
multiprocessing.set_start_method("fork")
sys.argv = sys.argv[8:]
runpy.run_path(LIT, run_name="__main__")
