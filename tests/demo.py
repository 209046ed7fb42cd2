"""Serves the miniature's failed job on loopback, and reproduces it from its URL.

With --clone, it only leaves the miniature's repository in build/miniature.
"""

import shutil
import sys

from harness.user import User
from harness.world import ROOT, World

world = World()
if "--clone" in sys.argv:
    shutil.rmtree(ROOT / "build/miniature", ignore_errors=True)
    shutil.copytree(world.clone, ROOT / "build/miniature")
    sys.exit()

home = ROOT / "build/demo"
shutil.rmtree(home, ignore_errors=True)
home.mkdir()
user = User(world, home)
print("Running the miniature's CI job, and serving its logs on loopback.", flush=True)
url = user.failed_job()
print(f"$ cirepro run --expect reproduced {url}", flush=True)
sys.exit(user.start("run", "--expect", "reproduced", url, stdout=None, stderr=None).wait())
