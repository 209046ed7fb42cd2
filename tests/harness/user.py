"""Someone at a terminal, with a home of their own and only our server to talk to."""

import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path

import yaml

from . import thrift
from .github import GitHub
from .world import ARTIFACT, BUILD_JOB, E2E_JOB, ROOT

PROGRAM = str(Path(os.environ.get("CIREPRO", ROOT / "build/cirepro")).resolve())
FILL = "Queue/fill_order.cpp"
# A sanitizer ends cirepro with status 1, which also means "reproduced", so only its words tell.
OWN_FAULT = re.compile(r"Sanitizer:|CRITICAL|\bsrc/\w+/\w+\.[ch]:[\d:]+ runtime error:")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


class User:
    def __init__(self, world, home, clone=None):
        self.world, self.home = world, home
        self.github = GitHub(clone or world.clone)
        self.cache = home / ".cache/cirepro"
        self.results = home / ".local/state/cirepro/results"
        kept = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "G_SLICE": "always-malloc",
            **kept,
            **thrift.variables(world),
            **self.github.environment(),
            **world.opencl("pocl"),
        }

    def start(self, *arguments, env=(), prefix=(), **options):
        variables = {
            name: value
            for name, value in (self.environment | dict(env)).items()
            if value is not None
        }
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            **options,
        }
        return subprocess.Popen(
            [*map(str, prefix), PROGRAM, *map(str, arguments)],
            env=variables,
            cwd=self.home,
            encoding="utf-8",
            **options,
        )

    def finish(self, process, status, text=None):
        try:
            process.out, process.err = process.communicate(text, timeout=900)
        finally:
            process.kill()
        said = f"status {process.returncode}\n{process.out}\n{process.err}"
        assert not OWN_FAULT.search(process.err or ""), said
        assert status is None or process.returncode == status, said
        return process

    def run(self, *arguments, status=0, input=None, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
        return self.finish(self.start(*arguments, **options), status, input)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).out)

    def in_terminal(self, *arguments, answers="", **options):
        """All that a terminal would show, with the answers typed ahead."""
        screen, terminal = os.openpty()
        process = self.start(
            *arguments, stdin=terminal, stdout=terminal, stderr=terminal, **options
        )
        os.close(terminal)
        os.write(screen, answers.encode())
        shown = b""
        with contextlib.suppress(OSError):  # how a closed terminal ends
            while chunk := os.read(screen, 65536):
                shown += chunk
        os.close(screen)
        process.wait()
        assert not OWN_FAULT.search(shown.decode()), shown.decode()
        return shown.decode()

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def failed_job(self, test=FILL, expired=False, artifact=None, **options):
        """Publishes a post-commit run in which a test failed, and returns the job's URL."""
        build = self.world.build()
        self.github.add_job(BUILD_JOB, build / "job.log", "success")
        self.github.add_artifact(
            ARTIFACT, artifact or (build / "artifact.zip").read_bytes(), expired
        )
        return self.github.add_job(E2E_JOB, self.world.e2e(test, **options))

    def recipe(self, test=FILL, **options):
        self.run("recipe", self.failed_job(test, **options), "-o", "recipe.yaml")
        return self.home / "recipe.yaml"

    def edit(self, path, change):
        """Calls change() on the YAML file's content, and saves it."""
        content = yaml.safe_load(path.read_text())
        change(content)
        path.write_text(yaml.safe_dump(content))
        return path

    def processes(self):
        """The ids and command lines of the live processes that have this user's HOME."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if (
                    f"HOME={self.home}\0".encode() in (entry / "environ").read_bytes()
                    or str(self.cache).encode() in (entry / "cmdline").read_bytes()
                ):
                    found[int(entry.name)] = (entry / "cmdline").read_text().replace("\0", " ")
            except OSError:
                pass
        return found


def differences(result):
    return {row["factor"]: row for row in result["differences"]}


def step_logs(result, label):
    return [path.read_text() for path in sorted(Path(result["directory"]).glob(f"*-{label}.log"))]
