"""Starts lit so that each test is repeated, and compiled only once where that is safe.

Every run goes through the suite's own format, so its RUN lines, features and XFAIL marks are
lit's. Each run is appended to the results as one line of JSON, shaped like lit's own result file.
"""

import argparse
import fcntl
import importlib
import json
import multiprocessing
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import time
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--results", required=True)
parser.add_argument("--runs", type=int, default=1)
parser.add_argument("--copies", type=int, default=1, help="how many run at once")
parser.add_argument("--enough", type=int, default=0, help="stop at this many failures")
parser.add_argument("--seconds", type=float, default=float("inf"), help="start no run after this")
parser.add_argument("--compile-once", action="store_true")
parser.add_argument("--only-as-in-ci", action="store_true", help="refuse what CI could not have")
parser.add_argument("--forward", action="append", default=[], help="a variable for the tests")
parser.add_argument("--compiled", help="where the replays of a study share compiled tests")
parser.add_argument("--debug-info", action="store_true", help="compile with -g")
parser.add_argument("--run-lines", help="where to write the test's RUN lines")
parser.add_argument("--neighbours", help="a file that lists the tests to run around each one")
parser.add_argument("lit", nargs=argparse.REMAINDER, help="lit.py and its arguments")
OPTIONS = parser.parse_args()
LIT = os.path.realpath(OPTIONS.lit[0])
THIS_MODULE = sys.modules[__name__]  # lit will take its place as the main module.

COMPILE = re.compile(
    r"(?:%dbg\([^)]*\))?\s*(?:\S*/)?(?:(?:dp)?clang(?:\+\+)?|icp?x|g?cc|[gc]\+\+)(?:-\d+)?"
    r"(?![^|;&<>]*[|;&<>])\s(?:.*\s)?-o\s+(/\S+)"
)
REWRITE = re.compile(r"\b(?:rm|mv|cp|ln|touch|chmod|strip|(?:llvm-)?objcopy)\s.*|>\s*\S+|-o\s+\S+")
LINE_LABEL = re.compile(r"^\s*%dbg\([^)]*\)\s*")
FAILED = ("FAIL", "TIMEOUT", "XPASS")
REPEATABLE = ("PASS", "XFAIL") + FAILED

sys.path.insert(0, os.path.dirname(LIT))
runner: Any = importlib.import_module("lit.TestRunner")
results: Any = importlib.import_module("lit.Test")
worker: Any = importlib.import_module("lit.worker")
execute_once, run_script = worker._execute, runner._runShTest

# An edit takes a test's RUN lines and the stem of its temporary files, and gives those to use.
Edit = Callable[[List[str], str], Tuple[List[str], str]]


def guard_of(test: Any) -> str:
    """Returns shell text that succeeds while the test's directives are as they are now."""
    listing = f"grep -aE 'RUN:|DEFINE:' {shlex.quote(test.getSourcePath())} | cksum"
    return f"[[ $({listing}) == '{subprocess.getoutput(listing)}' ]]"


def for_debugging(test: Any, script: List[str]) -> List[str]:
    """Returns the RUN lines as `cirepro shell` asks for them, and tells it what they are."""
    if OPTIONS.debug_info:
        script = [f"{line} -g" if COMPILE.match(line) else line for line in script]
    if OPTIONS.run_lines:
        lines = [LINE_LABEL.sub("", line).strip() for line in script]
        compiling = list(filter(COMPILE.match, lines))
        with open(OPTIONS.run_lines, "w", encoding="ascii") as file:
            json.dump({"all": lines, "compiling": compiling, "guard": guard_of(test)}, file)
    return script


def execute(test: Any, config: Any, edit: Edit) -> Any:
    """Runs the test once, with its script edited, and returns lit's result."""

    def run_edited(*arguments: Any, **named: Any) -> Any:
        # The place of the script among the arguments differs between versions of lit.
        at = next(i for i, argument in enumerate(arguments) if isinstance(argument, list))
        edited = edit(for_debugging(test, arguments[at]), arguments[at + 1])
        return run_script(*arguments[:at], *edited, *arguments[at + 2 :], **named)

    runner._runShTest = run_edited
    fresh = type(test)(test.suite, test.path_in_suite, test.config, test.file_path)
    fresh.setResult(execute_once(fresh, config))
    return fresh.result


def record(test: Any, result: Any) -> None:
    entry = {"name": test.getFullName(), "code": result.code.name, "output": result.output}
    with open(OPTIONS.results, "a", encoding="ascii") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(json.dumps({"tests": [entry]}) + "\n")


def compile_lines(script: List[str], temporary: str) -> Dict[int, str]:
    """Returns the output of each line that need run only once; none if that would not be safe."""
    outputs = {i: found.group(1) for i, found in enumerate(map(COMPILE.match, script)) if found}
    if not OPTIONS.compile_once or len(set(outputs.values())) < len(outputs):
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


def files_around(directory: str) -> Set[str]:
    """Returns what a test's working directory holds, and all below lit's Output directory there."""
    if not os.path.isdir(directory):
        return set()
    paths = {os.path.join(directory, name) for name in os.listdir(directory)}
    for parent, directories, files in os.walk(os.path.join(directory, "Output")):
        paths.update(os.path.join(parent, name) for name in directories + files)
    return paths


def remove_all_but(paths: Set[str], kept_files: Set[str]) -> None:
    for path in paths:
        if any((kept + os.sep).startswith(path + os.sep) for kept in kept_files):
            continue
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path, ignore_errors=True)
        elif os.path.lexists(path):
            os.remove(path)


def times_around(directory: str) -> Dict[str, int]:
    """Returns when a working directory and its files were written. Output is not shared."""
    paths = [os.path.join(directory, name) for name in os.listdir(directory) if name != "Output"]
    return {path: os.lstat(path).st_mtime_ns for path in [directory, *paths]}


def group_of(test: Any) -> Any:
    group = test.config.parallelism_group
    return group(test) if callable(group) else group


def places_in_group(test: Any, config: Any) -> float:
    """Returns how many tests of this one's parallelism group lit lets run at once."""
    return config.parallelism_groups.get(group_of(test)) or float("inf")


class Series:
    """The runs of one test."""

    def __init__(self, test: Any, config: Any) -> None:
        self.test, self.config = test, config
        self.directory = os.path.dirname(test.getExecPath())
        self.files_before = files_around(self.directory)
        self.compiled: Set[str] = set()  # These files are kept from one run to the next.
        self.shown: Any = None  # lit prints this result; the results file has them all.
        self.shared: Optional[Any] = None  # These are the binaries that a study shares.

    def find_compiled(self, script: List[str], stem: str) -> Dict[int, str]:
        """Returns the compile lines' outputs, which an earlier replay of the study may provide."""
        outputs = compile_lines(script, os.path.dirname(stem))
        self.compiled = set(outputs.values())
        if OPTIONS.compiled and outputs and not self.shared:
            lines = [LINE_LABEL.sub("", script[index]) for index in outputs]
            self.shared = importlib.import_module("lit_compiled").SharedBinaries(
                OPTIONS.compiled, lines, list(outputs.values()), self.test.config.environment
            )
            self.shared.fetch()
        return outputs

    def after_first_run(self, codes: List[str]) -> None:
        if self.shared and "TIMEOUT" not in codes:
            self.shared.offer()
        # One run shows which libraries are loaded, and each run's report would be kept on disk.
        if self.test.config.environment.pop("LD_DEBUG_OUTPUT", None):
            self.test.config.environment.pop("LD_DEBUG", None)

    def without_compiling(self, script: List[str], stem: str) -> Tuple[List[str], str]:
        outputs = self.find_compiled(script, stem)
        if not all(map(os.path.isfile, self.compiled)):
            return script, stem
        return [line for i, line in enumerate(script) if i not in outputs] or script, stem

    def only_compiling(self, script: List[str], stem: str) -> Tuple[List[str], str]:
        outputs = self.find_compiled(script, stem)
        missing = [script[i] for i, output in outputs.items() if not os.path.isfile(output)]
        return missing or ["true"], stem

    def as_copy(self, number: int) -> Edit:
        """Gives a copy temporary files of its own, with the compiled ones linked in."""

        def edit(script: List[str], stem: str) -> Tuple[List[str], str]:
            script, stem = self.without_compiling(script, stem)
            shared = os.path.dirname(stem)
            own = os.path.join(shared, f"copy{number}")
            for output in filter(os.path.isfile, self.compiled):
                link = output.replace(shared, own)
                os.makedirs(os.path.dirname(link), exist_ok=True)
                if not os.path.exists(link):
                    os.link(output, link)
            # In a run-only pass, the test's binaries were there before it began.
            for path in filter(os.path.isfile, self.files_before):
                copy = path.replace(shared, own)
                if path.startswith(stem + ".tmp") and not os.path.exists(copy):
                    os.makedirs(os.path.dirname(copy), exist_ok=True)
                    shutil.copy2(path, copy)
            return [line.replace(shared, own) for line in script], stem.replace(shared, own)

        return edit

    def remove_litter(self) -> None:
        """Removes what the runs so far wrote, so that the next one cannot see it."""
        remove_all_but(files_around(self.directory) - self.files_before, self.compiled)

    def compile(self) -> None:
        self.shown = execute(self.test, self.config, self.only_compiling)
        if self.shared and self.shown.code.name != "TIMEOUT":
            self.shared.offer()

    def run_alone(self) -> List[str]:
        self.shown = execute(self.test, self.config, self.without_compiling)
        record(self.test, self.shown)
        return [self.shown.code.name]

    def run_side_by_side(self, count: int) -> List[str]:
        """lit's workers may not start processes through multiprocessing, so this forks."""
        children = []
        for number in range(count):
            child = os.fork()
            if child:
                children.append(child)
                continue
            status = len(REPEATABLE)
            try:
                result = execute(self.test, self.config, self.as_copy(number))
                record(self.test, result)
                status = REPEATABLE.index(result.code.name)
            finally:
                os._exit(status)
        codes = dict(enumerate(REPEATABLE))
        return [codes.get(os.waitpid(child, 0)[1] >> 8, "UNRESOLVED") for child in children]

    def why_not_copies(self) -> Optional[str]:
        if places_in_group(self.test, self.config) < OPTIONS.copies:
            return "its parallelism group keeps that many from running at once"
        before = times_around(self.directory)
        execute(self.test, self.config, self.without_compiling)
        writes = times_around(self.directory) != before
        self.remove_litter()
        if writes:
            return "its copies would share the files that it writes, and CI ran only one"
        return None

    def run(self, before_run: Callable[[], None], between_runs: Callable[[], None]) -> None:
        deadline = time.monotonic() + OPTIONS.seconds
        if OPTIONS.copies > 1:
            # Compiling first lets all the copies start at once.
            self.compile()
            may_run = OPTIONS.only_as_in_ci and os.path.isdir(self.directory)
            refusal = self.why_not_copies() if may_run else None
            if refusal:
                self.shown = results.Result(results.SKIPPED, refusal)
                record(self.test, self.shown)
                return
        codes: List[str] = []
        failures = 0
        while True:
            before_run()
            if OPTIONS.copies > 1:
                latest = self.run_side_by_side(min(OPTIONS.copies, OPTIONS.runs - len(codes)))
            else:
                latest = self.run_alone()
            if not codes:
                self.after_first_run(latest)
            codes += latest
            failures += sum(code in FAILED for code in latest)
            finished = len(codes) >= OPTIONS.runs or 0 < OPTIONS.enough <= failures
            if finished or codes[0] not in REPEATABLE or time.monotonic() > deadline:
                return
            expected = OPTIONS.runs
            if OPTIONS.enough and failures:  # It stops at enough of them, so their rate tells when.
                expected = min(expected, -(-OPTIONS.enough * len(codes) // failures))
            print(f"[{len(codes)}/{expected}] {self.test.getFullName()}", flush=True)
            between_runs()


def forward_variables(test: Any) -> None:
    for name in OPTIONS.forward:
        # A suite that selects a device knows better which adapter its tests are for.
        if name != "ONEAPI_DEVICE_SELECTOR" or name not in test.config.environment:
            test.config.environment[name] = os.environ[name]


def execute_repeatedly(test: Any, config: Any) -> Any:
    forward_variables(test)
    series = Series(test, config)
    if OPTIONS.neighbours:
        importlib.import_module("lit_neighbours").Neighbours(THIS_MODULE, series).run()
    else:
        series.run(lambda: None, series.remove_litter)
    return series.shown


worker._execute = execute_repeatedly
multiprocessing.set_start_method("fork")
sys.argv = OPTIONS.lit
runpy.run_path(LIT, run_name="__main__")
