"""Runs a test's neighbours around it, for our driver for lit.

Some run before each run of the test, in order. Others run again and again while it does. Each is a
Series of the driver's, so it is compiled only once where that is safe.
"""

import importlib
import json
import os
import select
import time
from typing import Any, Callable, Dict, List, Set

discovery: Any = importlib.import_module("lit.discovery")
results: Any = importlib.import_module("lit.Test")

LEAST_COMPILE_SECONDS = 60

# lit gives these to the tests that it has selected, so that all share one temporary directory.
TEMPORARY = ("TMPDIR", "TMP", "TEMP", "TEMPDIR")


def fork(work: Callable[[], object]) -> int:
    """lit's workers may not start processes through multiprocessing."""
    child = os.fork()
    if child:
        return child
    try:
        work()
    finally:
        os._exit(0)


def find_test(sibling: Any, path: str, config: Any, known: Dict[Any, Any]) -> Any:
    """Returns the test at a path in its sibling's suite, with its own directory's configuration."""
    parts = tuple(path.split("/"))
    local = discovery.getLocalConfig(sibling.suite, parts[:-1], config, known)
    for name in TEMPORARY:
        if name in sibling.config.environment:
            local.environment[name] = sibling.config.environment[name]
    return type(sibling)(sibling.suite, parts, local)


def directories_up_to_root(test: Any) -> Set[str]:
    parts = test.path_in_suite
    return {test.suite.getExecPath(parts[:depth]) for depth in range(len(parts))}


class Neighbours:
    """The neighbours of one test. `driver` is the driver's module, and `series` is the test's."""

    def __init__(self, driver: Any, series: Any) -> None:
        self.driver, self.series = driver, series
        with open(driver.OPTIONS.neighbours, encoding="utf-8") as file:
            paths = json.load(file)
        known: Dict[Any, Any] = {}
        self.after = self.open_all(paths["after"], known)
        self.beside = self.open_all(paths["beside"], known)
        if driver.OPTIONS.only_as_in_ci:
            self.beside = self.allowed_beside()
        self.everyone = [series] + self.after + self.beside
        self.directories = {d for s in self.everyone for d in directories_up_to_root(s.test)}
        self.files_before = self.files()
        self.pause = 0.0

    def open_all(self, paths: List[str], known: Dict[Any, Any]) -> List[Any]:
        tests = [find_test(self.series.test, path, self.series.config, known) for path in paths]
        for test in tests:
            self.driver.forward_variables(test)
        return [
            self.driver.Series(test, self.series.config)
            for test in tests
            if test.path_in_suite != self.series.test.path_in_suite
        ]

    def allowed_beside(self) -> List[Any]:
        """The test's parallelism group has only so many places. The likeliest come last."""
        test, group_of = self.series.test, self.driver.group_of
        places = self.driver.places_in_group(test, self.series.config) - 1
        rivals = [other for other in self.beside if group_of(other.test) == group_of(test)]
        left_out = rivals[: int(max(len(rivals) - places, 0))]
        return [other for other in self.beside if other not in left_out]

    def files(self) -> Set[str]:
        return {path for place in self.directories for path in self.driver.files_around(place)}

    def compile_everyone(self, deadline: float) -> None:
        """Compiling takes far longer than running, so it is done first, on all cores."""

        def compile_share(share: List[Any]) -> Callable[[], object]:
            return lambda: [series.compile() for series in share if time.monotonic() < deadline]

        cores = min(len(os.sched_getaffinity(0)), len(self.everyone))
        for child in [fork(compile_share(self.everyone[i::cores])) for i in range(cores)]:
            os.waitpid(child, 0)

    def run_neighbour(self, neighbour: Any) -> None:
        """Only its first result is kept, which shows whether it can run here at all."""
        first = neighbour.shown is None
        neighbour.shown = self.driver.execute(
            neighbour.test, neighbour.config, neighbour.without_compiling
        )
        if first:
            neighbour.shown.output = ""
            self.driver.record(neighbour.test, neighbour.shown)

    def keep_running(self, neighbour: Any, ready: int, stop: int) -> None:
        self.run_neighbour(neighbour)
        os.close(ready)
        repeatable = neighbour.shown.code.name in self.driver.REPEATABLE
        while repeatable and not select.select([stop], [], [], 0)[0]:
            self.run_neighbour(neighbour)

    def start_beside(self, stop: int, stopper: int) -> List[int]:
        """Returns once each has run through, which shows how long the slowest one takes."""
        all_ready, ready = os.pipe()

        def work_of(neighbour: Any) -> Callable[[], object]:
            def work() -> None:
                os.close(stopper)
                self.keep_running(neighbour, ready, stop)

            return work

        started = time.monotonic()
        children = [fork(work_of(neighbour)) for neighbour in self.beside]
        os.close(ready)
        os.read(all_ready, 1)
        os.close(all_ready)
        # With these pauses, the test's runs meet every part of the slowest neighbour's.
        self.pause = (time.monotonic() - started) / min(self.driver.OPTIONS.runs + 1, 10)
        return children

    def before_run(self) -> None:
        for neighbour in self.after:
            self.run_neighbour(neighbour)
        time.sleep(self.pause)

    def remove_litter(self) -> None:
        kept = {path for series in self.everyone for path in series.compiled}
        self.driver.remove_all_but(self.files() - self.files_before, kept)

    def between_runs(self) -> None:
        if not self.beside:
            self.remove_litter()
            return
        # The neighbours are still at work, so only the test's own temporary files may go.
        stem = os.path.basename(self.series.test.getExecPath()) + ".tmp"
        stem = os.path.join(self.series.directory, "Output", stem)
        own = {path for path in self.files() - self.files_before if path.startswith(stem)}
        self.driver.remove_all_but(own, self.series.compiled)

    def run(self) -> None:
        deadline = time.monotonic() + max(self.driver.OPTIONS.seconds, LEAST_COMPILE_SECONDS)
        self.compile_everyone(deadline)
        if time.monotonic() > deadline:
            self.series.shown = results.Result(results.SKIPPED, "The budget ran out.")
            self.driver.record(self.series.test, self.series.shown)
            return
        stop, stopper = os.pipe()
        children = self.start_beside(stop, stopper)
        try:
            self.series.run(self.before_run, self.between_runs)
        finally:
            os.close(stopper)
            for child in children:
                os.waitpid(child, 0)
        # What the neighbours left must not reach a later replay. A shell, though, wants to see it.
        if not self.driver.OPTIONS.run_lines:
            self.remove_litter()
