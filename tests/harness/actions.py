"""Runs a job's steps for real, and writes its log as the GitHub Actions runner does."""

import subprocess

from .history import git

WORKSPACE = "/__w/llvm/llvm"
IMAGE = "ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest"


class Job:
    def __init__(self, name, workspace, commit, workflow, inputs, machine=()):
        self.workspace = workspace
        self.commit = commit
        self.machine = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(workspace),
            "LANG": "C.UTF-8",
            "GITHUB_WORKSPACE": str(workspace),
            **dict(machine),
        }
        self.lines = []
        workspace.mkdir(parents=True)
        self.say(
            "Current runner version: '2.322.0'",
            f"Uses: intel/llvm/.github/workflows/{workflow}@refs/heads/sycl ({commit})",
            "##[group] Inputs",
            *(f"  {key}: {value}" for key, value in inputs.items()),
            "##[endgroup]",
            f"Complete job name: {name}",
            f"##[command]/usr/bin/docker pull {IMAGE}",
        )

    def say(self, *lines):
        self.lines += lines

    def action(self, uses, **inputs):
        self.say(
            f"##[group]Run {uses}",
            "with:",
            *(f"  {key}: {value}" for key, value in inputs.items()),
            "##[endgroup]",
        )

    def checkout(self, clone, path):
        self.action("actions/checkout@v4", path=path, repository="intel/llvm")
        git(self.workspace, "clone", "--quiet", "--shared", "--no-checkout", clone, path)
        git(self.workspace / path, "checkout", "--quiet", self.commit)
        self.say(
            "Syncing repository: intel/llvm",
            f"Working directory is '{WORKSPACE}/{path}'",
            "[command]/usr/bin/git log -1 --format=%H",
            self.commit,
        )

    def run(self, script, **variables):
        """True if the step passed."""
        lines = script.strip().splitlines()
        self.say(
            f"##[group]Run {lines[0]}",
            *(f"\x1b[36;1m{line}\x1b[0m" for line in lines),
            "shell: bash --noprofile --norc -e -o pipefail {0}",
        )
        if variables:
            self.say("env:", *(f"  {key}: {value}" for key, value in variables.items()))
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.workspace,
            env=self.machine | variables,
            text=True,
            errors="replace",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.say("##[endgroup]", *done.stdout.splitlines())
        if done.returncode:
            self.say(f"##[error]Process completed with exit code {done.returncode}.")
        return done.returncode == 0

    def log(self):
        stamped = (
            f"2025-03-10T13:{n // 60 % 60:02}:{n % 60:02}.{n:07}Z {line}\n"
            for n, line in enumerate(self.lines + ["Post job cleanup."])
        )
        return "\ufeff" + "".join(stamped).replace(str(self.workspace), WORKSPACE)
