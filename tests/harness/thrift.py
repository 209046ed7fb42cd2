"""What the tests share, so that each does not pay again for the same compiling and linking.

None of it is state of cirepro's: every test still starts with an empty cache of its own.
"""

import itertools
import tempfile
from pathlib import Path

# gold takes half the time. When a link fails, the usual linker says why in its usual words.
LINKER = '#!/bin/sh\nld.gold "$@" 2>/dev/null || exec ld.bfd "$@"\n'


def new_home():
    """An empty directory with the first free name. Names recur, so ccache knows the paths."""
    for number in itertools.count():
        directory = Path(tempfile.gettempdir()) / f"cirepro-home{number}"
        try:
            directory.mkdir()
        except FileExistsError:
            continue
        return directory


def variables(world):
    def make_linker(directory):
        directory.mkdir()
        (directory / "ld").write_text(LINKER)
        (directory / "ld").chmod(0o755)

    # These two are keyed by content, so they outlast a world.
    compiled, kernels = world.root.parent / "ccache", world.root.parent / "kernels"
    compiled.mkdir(exist_ok=True)
    kernels.mkdir(exist_ok=True)
    return {
        "COMPILER_PATH": str(world.once("linker", make_linker)),
        "CCACHE_REMOTE_STORAGE": f"file:{compiled}",
        "POCL_MINIATURE_CACHE": str(kernels),
    }
