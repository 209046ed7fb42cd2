"""Lets the replays of one study share what a test compiled, when only its run differs."""

import hashlib
import mmap
import os
import re
import shutil
from typing import Dict, List

# clang, gcc and their linkers read these. Any other variable counts if the compiler's own file
# holds its name, as a wrapper script's would.
OF_COMPILERS = re.compile(
    r"(?:|.*_)(?:PATH|FLAGS)$|CPATH$|(?:CCC|CLANG|LLVM|GCC|LD|CUDA|HIP|ROCM|__INTEL)_|IC\w*CFG$"
)
# The driver's own compiler then runs at compile time, and reads the same variables as at run time.
AHEAD_OF_TIME = re.compile(r"-fsycl-targets=\S*(?:_gen|_x86_64|_fpga|intel_)|--offload-arch")
# Each replay has its own values of these, and no compiler's output depends on them.
OF_ONE_REPLAY = re.compile(r"LD_DEBUG|\w*CACHE_(?:DIR|PATH)$|GTEST_OUTPUT$|TE?MP(?:DIR)?$|HOME$")


def file_mentions(path: str, name: str) -> bool:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as contents:
        return contents.find(name.encode()) >= 0


def may_reach_compiler(name: str, line: str, environment: Dict[str, str]) -> bool:
    if OF_ONE_REPLAY.match(name):
        return False
    compiler = shutil.which(line.split()[0], path=environment.get("PATH"))
    if not compiler or OF_COMPILERS.match(name) or AHEAD_OF_TIME.search(line):
        return True
    return file_mentions(compiler, name)


class SharedBinaries:
    """The outputs of one test's compile lines, in the study's directory."""

    def __init__(
        self, store: str, lines: List[str], outputs: List[str], environment: Dict[str, str]
    ) -> None:
        settings = [
            f"{name}={value}"
            for name, value in sorted(environment.items())
            if any(may_reach_compiler(name, line, environment) for line in lines)
        ]
        # Each device has a directory of its own for the same binaries.
        text = "\n".join(lines + settings).replace(os.path.dirname(outputs[0]), "%T")
        self.directory = os.path.join(store, hashlib.sha256(text.encode()).hexdigest())
        self.outputs = outputs

    def fetch(self) -> None:
        """Puts the binaries in place, if an earlier replay made them."""
        if not os.path.isdir(self.directory):
            return
        for number, output in enumerate(self.outputs):
            os.makedirs(os.path.dirname(output), exist_ok=True)
            shutil.copy(os.path.join(self.directory, str(number)), output)

    def offer(self) -> None:
        """Keeps the binaries for later replays. They appear together, or not at all."""
        if os.path.isdir(self.directory) or not all(map(os.path.isfile, self.outputs)):
            return
        unfinished = f"{self.directory}.{os.getpid()}"
        os.makedirs(unfinished, exist_ok=True)
        for number, output in enumerate(self.outputs):
            shutil.copy(output, os.path.join(unfinished, str(number)))
        try:
            os.rename(unfinished, self.directory)
        except OSError:  # Another replay was quicker.
            shutil.rmtree(unfinished)
