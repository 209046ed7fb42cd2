"""Usage: lit_bounds.py LIT SCRIPT [ARGUMENT...]. Runs lit, or our driver of it, within bounds.

Left to itself, lit keeps all that a test prints, and waits past its time limit for as long as any
orphan of the test holds a pipe. It also needs psutil to stop a test at all. And intel/llvm's
end-to-end suite does not say why no device supports a test.
"""

import contextlib
import glob
import importlib
import os
import runpy
import selectors
import signal
import stat
import subprocess
import sys
import threading
import weakref
from typing import IO, Any, Dict, List, Optional, Set, Tuple

KEPT_BYTES = 8 << 20  # of an output's start, and of its end
MOST_FILE_BYTES = 1 << 30

# Each command that lit still holds, with the names that /proc gives its pipes.
pipes_of: "weakref.WeakKeyDictionary[Any, Set[str]]" = weakref.WeakKeyDictionary()
start, communicate = subprocess.Popen.__init__, subprocess.Popen.communicate


def writes_to(process: str, pipes: Set[str]) -> bool:
    for link in glob.glob(f"{process}/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(link) in pipes and os.lstat(link).st_mode & stat.S_IWUSR:
                return True
    return False


def kill_command(pid: int) -> None:
    """Kills a process, whatever writes to its pipes, and all that descends from them."""
    pipes = {pipe for command, own in list(pipes_of.items()) if command.pid == pid for pipe in own}
    doomed = [pid]
    children: Dict[int, List[int]] = {}
    for process in glob.glob("/proc/[0-9]*"):
        number = int(os.path.basename(process))
        with contextlib.suppress(OSError, IndexError), open(f"{process}/stat", "rb") as status:
            parent = int(status.read().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(number)
        if number != os.getpid() and writes_to(process, pipes):
            doomed.append(number)
    for number in doomed:
        doomed += children.pop(number, [])
        with contextlib.suppress(OSError):
            os.kill(number, signal.SIGKILL)


def start_and_note(process: Any, *arguments: Any, **named: Any) -> None:
    start(process, *arguments, **named)
    streams = [stream for stream in (process.stdout, process.stderr) if stream]
    pipes_of[process] = {f"pipe:[{os.fstat(stream.fileno()).st_ino}]" for stream in streams}


def empty_if_endless(path: str) -> bool:
    with contextlib.suppress(OSError):
        if os.stat(path).st_size > MOST_FILE_BYTES:
            open(path, "wb").close()
            return True
    return False


def refuse_endless_files() -> None:
    """lit reads the whole of a file that a failed command's output went to."""
    running = [command.pid for command in pipes_of if command.returncode is None]
    if not any(empty_if_endless(f"/proc/{pid}/fd/{fd}") for pid in running for fd in (1, 2)):
        return
    for pid in running:
        kill_command(pid)
    # lit would not end before the test's time limit.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    raise RuntimeError("its output passed the limit of 1 GiB")


class Excerpt:
    """The start and the end of an output."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.lost = 0

    def add(self, chunk: bytes) -> None:
        self.kept += chunk
        if len(self.kept) > 3 * KEPT_BYTES:
            self.lost += len(self.kept) - 2 * KEPT_BYTES
            del self.kept[KEPT_BYTES:-KEPT_BYTES]

    def read_as(self, stream: IO[Any]) -> Any:
        if self.lost:
            self.kept[KEPT_BYTES:KEPT_BYTES] = b"\n[%d bytes are left out]\n" % self.lost
        if not hasattr(stream, "encoding"):
            return bytes(self.kept)
        text = self.kept.decode(getattr(stream, "encoding"), "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n")


def communicate_in_bounds(
    process: Any, input: Any = None, timeout: Optional[float] = None
) -> Tuple[Any, ...]:
    if input or timeout is not None:
        return communicate(process, input, timeout)
    if process.stdin:
        process.stdin.close()
    streams = (process.stdout, process.stderr)
    excerpts = {stream: Excerpt() for stream in streams if stream}
    with selectors.DefaultSelector() as selector:
        for stream, excerpt in excerpts.items():
            selector.register(stream, selectors.EVENT_READ, excerpt)
        while selector.get_map():
            ready = selector.select(0.2)
            if not ready:
                refuse_endless_files()
            for key, _ in ready:
                chunk = os.read(key.fd, 1 << 16)
                key.data.add(chunk)
                if not chunk:
                    selector.unregister(key.fileobj)
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
            break
        refuse_endless_files()
    for stream in excerpts:
        stream.close()
    return tuple(stream and excerpts[stream].read_as(stream) for stream in streams)


def unmet_conditions(test: Any, features: Set[str]) -> str:
    holds = importlib.import_module("lit.BooleanExpression").BooleanExpression.evaluate
    unmet = [f"REQUIRES: {text}" for text in test.requires if not holds(text, features)]
    unmet += [f"UNSUPPORTED: {text}" for text in test.unsupported if holds(text, features)]
    return ", ".join(unmet)


def set_explained_result(test: Any, result: Any) -> None:
    if result.code.name == "UNSUPPORTED" and result.output.startswith("No supported devices"):
        for device, features in getattr(test.config, "sycl_dev_features", {}).items():
            with contextlib.suppress(ValueError):
                unmet = unmet_conditions(test, features)
                if not unmet and getattr(test, "intel_driver_req", None):
                    unmet = "REQUIRES-INTEL-DRIVER"
                if unmet:
                    result.output += f"; {device} is ruled out by {unmet}"
    set_result(test, result)


sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[1])))
lit_test: Any = importlib.import_module("lit.Test").Test
set_result, lit_test.setResult = lit_test.setResult, set_explained_result
util: Any = importlib.import_module("lit.util")
util.killProcessAndChildren = kill_command
util.killProcessAndChildrenIsSupported = lambda: (True, "")
setattr(subprocess.Popen, "__init__", start_and_note)
setattr(subprocess.Popen, "communicate", communicate_in_bounds)
del sys.argv[:2]
runpy.run_path(sys.argv[0], run_name="__main__")
