"""Opens a shell for cirepro-tutorial(7), with the miniature's failed job served on loopback."""

import os
import shutil
import subprocess

from harness.history import git
from harness.user import PROGRAM, User
from harness.world import ROOT, World


def prepare(user):
    """Gives the user a clone, and returns the environment of the tutorial's shell."""
    git(user.home, "clone", "--quiet", user.world.clone, "llvm")
    path = os.path.dirname(PROGRAM) + ":" + user.environment["PATH"]
    return user.environment | {"PATH": path, "JOB_URL": user.failed_job()}


if __name__ == "__main__":
    home = ROOT / "build/tutorial"
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    print("Running the miniature's CI job, and serving its logs on loopback.", flush=True)
    variables = prepare(User(World(), home))
    variables |= {"TERM": os.environ.get("TERM", "dumb"), "PS1": "tutorial$ "}
    print(f"Follow `man -l {ROOT}/man/cirepro-tutorial.7`, and type `exit` to leave.", flush=True)
    subprocess.run(["bash", "--norc"], cwd=home, env=variables)
