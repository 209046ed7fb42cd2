"""Runs one job of a workflow file for real, and writes its log as GitHub's runner does."""

import datetime
import itertools
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from . import marketplace
from .expressions import as_text, expand, holds
from .history import git
from .marketplace import group

SHELLS = {
    "bash": "bash --noprofile --norc -e -o pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
}
COMMAND_FILES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
LOG_COMMAND = re.compile(r"^\s*::(group|endgroup|error|warning|notice)(?: .*?)?::")
ASSIGNMENT = re.compile(r"^([^=\n]+)<<(.+)\n((?s:.*?))\n?^\2$|^([^=\n]+)=(.*)", re.M)
STARTED = datetime.datetime(2025, 3, 10, 13)


class Loader(yaml.SafeLoader):
    """YAML 1.2, in which `on` and `OFF` are strings."""

    yaml_implicit_resolvers = {}


for kind, pattern in {
    "bool": "true|True|false|False",
    "null": "null|~|",
    "int": "0|-?[1-9][0-9]*",
    "float": r"-?[0-9]+\.[0-9]+",
}.items():
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{kind}", re.compile(f"({pattern})$"), None)


def texts(mapping, contexts):
    return {key: as_text(value) for key, value in expand(mapping or {}, contexts).items()}


def listing(title, mapping):
    return [title, *(f"  {key}: {value}" for key, value in mapping.items())] if mapping else []


def assignments(text):
    """Reads NAME=VALUE, and NAME<<END with the lines up to END."""
    return {
        found[1] or found[4]: found[3] if found[1] else found[5]
        for found in ASSIGNMENT.finditer(text)
    }


def matrix_cells(matrix):
    axes = {key: values for key, values in matrix.items() if key not in ("include", "exclude")}
    product = [dict(zip(axes, values)) for values in itertools.product(*axes.values()) if values]
    cells = [
        cell
        for cell in product
        if not any(unwanted.items() <= cell.items() for unwanted in matrix.get("exclude", ()))
    ]
    added = []
    for extra in matrix.get("include", ()):
        fitting = [cell for cell in cells if all(extra.get(a, cell[a]) == cell[a] for a in axes)]
        for cell in fitting:
            cell.update(extra)
        added += [] if fitting else [extra]
    return cells + added or [{}]


def leaves(value):
    if isinstance(value, dict):
        return [leaf for item in value.values() for leaf in leaves(item)]
    return [as_text(value)] if as_text(value) else []


@dataclass
class Scope:
    """What the steps of a job, or of one composite action, share."""

    inputs: dict
    defaults: dict = field(default_factory=dict)
    env: dict = field(default_factory=dict)
    github: dict = field(default_factory=dict)
    steps: dict = field(default_factory=dict)
    status: str = "success"


@dataclass
class Step:
    """A step that is about to run, with its expressions filled in. A stand-in is given one."""

    job: "Job"
    env: dict
    directory: Path
    shell: str = SHELLS["bash"]
    script: str = ""
    inputs: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)

    def run(self, script=None):
        """Runs the step's script, or another in its place. Nothing is logged."""
        job = self.job
        files = {name: job.temporary / name.lower() for name in COMMAND_FILES}
        for file in files.values():
            file.write_text("")
        source = job.temporary / "step.sh"
        source.write_text(self.script if script is None else script)
        variables = job.machine | self.env | files
        variables["PATH"] = ":".join([*job.path, variables["PATH"]])
        done = subprocess.run(
            [word.replace("{0}", str(source)) for word in shlex.split(self.shell)],
            cwd=self.directory,
            env=variables,
            text=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        job.env |= assignments(files["GITHUB_ENV"].read_text())
        job.path[:0] = reversed(files["GITHUB_PATH"].read_text().splitlines())
        self.outputs |= assignments(files["GITHUB_OUTPUT"].read_text())
        return done


class Job:
    """A job of .github/workflows/WORKFLOW, as the clone has that file at the revision.

    key           which of the file's jobs, if not the first
    inputs        for a reusable workflow; `caller` is the name of the job that calls it
    matrix        values that pick a cell, if not the first
    ref           refs/pull/N/merge makes the run one of a pull request
    machine       the variables of the runner's image, which no log shows
    repositories  the clones of other repositories that the job checks out, by name
    artifacts     the zip files that it may download, by name; it adds those that it uploads
    stand_ins     what to do in place of a step, by its name or by its action's. A script is run,
                  so "" skips the step. A function is given the Step, and may return what
                  Step.run() does. The log has the step's own header in either case.
    """

    def __init__(
        self,
        workspace,
        clone,
        revision,
        workflow,
        *,
        key=None,
        inputs=(),
        caller=None,
        matrix=(),
        ref="refs/heads/sycl",
        repository="intel/llvm",
        machine=(),
        repositories=(),
        artifacts=(),
        stand_ins=(),
    ):
        self.workspace, self.repository, self.ref = workspace, repository, ref
        self.commit = git(clone, "rev-parse", f"{revision}^{{commit}}")
        self.repositories = {repository: clone, **dict(repositories)}
        self.artifacts = dict(artifacts)
        self.stand_ins = marketplace.ACTIONS | dict(stand_ins)
        self.file = f".github/workflows/{workflow}"
        self.workflow = yaml.load(git(clone, "show", f"{self.commit}:{self.file}") + "\n", Loader)
        key = key or next(iter(self.workflow["jobs"]))
        self.definition = self.workflow["jobs"][key]
        self.reusable = "workflow_call" in self.workflow["on"]
        self.github = {
            "repository": repository,
            "sha": self.commit,
            "ref": ref,
            "event_name": "pull_request" if ref.startswith("refs/pull/") else "push",
            "workspace": str(workspace),
        }
        self.machine = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(workspace),
            "LANG": "C.UTF-8",
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            **{f"GITHUB_{name.upper()}": value for name, value in self.github.items()},
            **dict(machine),
        }
        self.env, self.path, self.lines, self.matrix = {}, [], [], {}

        self.scope = Scope(self.complete_inputs(dict(inputs)))
        for level in (self.workflow, self.definition):
            self.scope.defaults |= level.get("defaults", {}).get("run", {})
        self.matrix = self.pick_cell(dict(matrix))
        self.name = " / ".join(filter(None, (caller, self.own_name(key))))
        container = self.expand(self.definition.get("container"))
        self.container = {"image": container} if isinstance(container, str) else container

    def complete_inputs(self, given):
        call = self.workflow["on"]["workflow_call"] if self.reusable else None
        declared = (call or {}).get("inputs") or {}
        assert given.keys() <= declared.keys(), f"{self.file} has no {given.keys() - declared}"
        inputs = {}
        for name, about in declared.items():
            assert name in given or not about.get("required"), f"{self.file} needs {name}"
            empty = {"boolean": False, "number": 0}.get(about.get("type"), "")
            value = given.get(name, about.get("default", empty))
            inputs[name] = as_text(value) if empty == "" else value
        return inputs

    def pick_cell(self, wanted):
        matrix = self.expand(self.definition.get("strategy", {}).get("matrix", {}))
        cells = [cell for cell in matrix_cells(matrix) if wanted.items() <= cell.items()]
        assert cells, f"{self.file} has no cell with {wanted}"
        return cells[0]

    def own_name(self, key):
        name = self.definition.get("name", key)
        if "${{" in name or not self.matrix:
            return as_text(self.expand(name))
        return f"{name} ({', '.join(leaves(self.matrix))})"

    def contexts(self, scope, env=()):
        return {
            "github": self.github | {"token": "***"} | scope.github,
            "runner": {"os": "Linux", "arch": "X64"},
            "job": {"status": scope.status},
            "inputs": scope.inputs,
            "matrix": self.matrix,
            "steps": scope.steps,
            "env": self.env | scope.env | dict(env),
            **{name: {} for name in ("secrets", "vars", "needs")},
        }

    def expand(self, value):
        return expand(value, self.contexts(self.scope))

    def say(self, *messages):
        self.lines += messages

    @property
    def passed(self):
        return self.scope.status == "success"

    def run(self):
        """Runs every step in the workspace, and returns the job."""
        assert holds(self.definition.get("if", True), self.contexts(self.scope)), "it is skipped"
        self.workspace.mkdir(parents=True, exist_ok=True)
        for level in (self.workflow, self.definition):
            self.env |= texts(level.get("env"), self.contexts(self.scope))
        self.introduce()
        with tempfile.TemporaryDirectory(prefix="cirepro-runner") as temporary:
            self.temporary = Path(temporary)
            self.machine["RUNNER_TEMP"] = temporary
            self.run_steps(self.definition["steps"], self.scope)
        self.say("Post job cleanup.")
        return self

    def introduce(self):
        self.say("Current runner version: '2.322.0'")
        if self.reusable:
            self.say(f"Uses: {self.repository}/{self.file}@{self.ref} ({self.commit})")
        if inputs := {name: as_text(value) for name, value in self.scope.inputs.items()}:
            self.say(*listing("##[group] Inputs", inputs), "##[endgroup]")
        self.say(f"Complete job name: {self.name}")
        if self.container:
            image, docker = self.container["image"], "##[command]/usr/bin/docker"
            options = f"--workdir {self.workspace} {self.container.get('options', '')}".strip()
            create = f'{docker} create {options} --entrypoint "tail" {image} "-f" "/dev/null"'
            self.say(*group("Starting job container", f"{docker} pull {image}", create))

    def run_steps(self, definitions, scope):
        for definition in definitions:
            contexts = self.contexts(scope, texts(definition.get("env"), self.contexts(scope)))
            step = Step(self, contexts["env"], self.workspace)
            outcome = "skipped"
            if holds(definition.get("if", True), contexts):
                start = self.run_script if "run" in definition else self.run_action
                outcome = "success" if start(step, definition, scope, contexts) else "failure"
            excused = outcome == "failure" and expand(definition.get("continue-on-error"), contexts)
            conclusion = "success" if excused else outcome
            if conclusion == "failure":
                scope.status = "failure"
            if "id" in definition:
                result = {"outcome": outcome, "conclusion": conclusion, "outputs": step.outputs}
                scope.steps[definition["id"]] = result

    def run_script(self, step, definition, scope, contexts):
        settings = expand(scope.defaults | definition, contexts)
        step.script = as_text(settings["run"])
        step.directory /= settings.get("working-directory", "")
        shell = settings.get("shell", "sh" if self.container else "bash -e {0}")
        step.shell = SHELLS.get(shell, shell)
        lines = step.script.strip("\n").splitlines() or [""]
        self.say(
            *group(
                f"Run {lines[0].strip()}",
                *(f"\x1b[36;1m{line}\x1b[0m" for line in lines),
                f"shell: {step.shell}",
                *listing("env:", step.env),
            )
        )
        return self.perform(step, self.stand_ins.get(definition.get("name"), Step.run))

    def run_action(self, step, definition, scope, contexts):
        uses = definition["uses"]
        name = uses.partition("@")[0]
        stand_in = self.stand_ins.get(definition.get("name"), self.stand_ins.get(name))
        defaults = marketplace.DEFAULT_INPUTS.get(name, {})
        if stand_in is None:
            assert uses.startswith("./"), f"{uses} needs a stand-in"
            action = yaml.load((self.workspace / uses / "action.yml").read_text(), Loader)
            assert action["runs"]["using"] == "composite", f"{uses} needs a stand-in"
            defaults = {key: it.get("default") for key, it in action.get("inputs", {}).items()}
        given = definition.get("with", {})
        step.inputs = texts(given | {k: v for k, v in defaults.items() if k not in given}, contexts)
        shown = {key: value for key, value in step.inputs.items() if value}
        self.say(*group(f"Run {uses}", *listing("with:", shown), *listing("env:", step.env)))
        if stand_in is not None:
            return self.perform(step, stand_in)

        own_env = scope.env | texts(definition.get("env"), self.contexts(scope))
        inner = Scope(step.inputs, env=own_env, github={"action_path": str(self.workspace / uses)})
        self.run_steps(action["runs"]["steps"], inner)
        outputs = {key: about["value"] for key, about in action.get("outputs", {}).items()}
        step.outputs |= texts(outputs, self.contexts(inner))
        return inner.status == "success"

    def perform(self, step, work):
        done = step.run(work) if isinstance(work, str) else work(step)
        if done is None:
            return True
        self.say(*(LOG_COMMAND.sub(r"##[\1]", line) for line in done.stdout.splitlines()))
        if done.returncode:
            status = done.returncode if done.returncode > 0 else 128 - done.returncode
            self.say(f"##[error]Process completed with exit code {status}.")
        return done.returncode == 0

    def log(self, started=STARTED):
        """A message is stamped once, however many lines it has. Paths become a runner's."""
        text = "".join(
            f"{started + datetime.timedelta(seconds=n % 3600):%Y-%m-%dT%H:%M:%S}.{n:07}Z {line}\n"
            for n, line in enumerate(self.lines)
        )
        work, name = "/__w" if self.container else "/home/runner/work", Path(self.repository).name
        text = text.replace(str(self.temporary), f"{work}/_temp")
        return "\ufeff" + text.replace(str(self.workspace), f"{work}/{name}/{name}")
