"""Usage: lit_probes.py STORE COMPILER SCRIPT [ARGUMENT...]. Runs a script that starts lit.

Upstream's configuration tries the compiler on several small programs whenever it is loaded, which
takes longer than most tests. The compiler's answers are kept in the store. The configuration
itself, and all that it asks of devices and drivers, runs every time.
"""

import contextlib
import errno
import functools
import hashlib
import importlib
import inspect
import json
import os
import re
import runpy
import shlex
import stat
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple

STORE, COMPILER = sys.argv[1:3]
Popen: Any = subprocess.Popen
Variables = Tuple[Tuple[str, str], ...]

# A compiler need not name these among the places that it searches.
SYSTEM = ["/usr/include", "/usr/local/include", "/usr/local/lib", "/etc/ld.so.cache"]
OF_ONE_REPLAY = importlib.import_module("lit_compiled").OF_ONE_REPLAY
SHORTAGES = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.EIO)
MISHAP = "(?i)" + "|".join(["signal", "killed", "memory", *map(os.strerror, SHORTAGES)])


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def walk(path: str, levels: float, seen: Set[Tuple[int, int]]) -> Iterator[Tuple[str, int, int]]:
    """Yields each file down to so many levels, with a time that `cp -p` cannot set."""
    try:
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            yield path, status.st_size, status.st_ctime_ns
        elif levels and (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            for name in sorted(os.listdir(path)):
                yield from walk(f"{path}/{name}", levels - 1, seen)
    except OSError:
        pass


@functools.lru_cache(maxsize=None)
def state_of(path: str, has_headers: bool) -> Optional[str]:
    """A header is named with its directories, and a library or a tool without."""
    files = list(walk(path, float("inf") if has_headers else 1, set()))
    return digest(files) if files else None


def states_of(words: List[str], directory: str) -> List[str]:
    """Returns the state of each file or directory that a command's words name."""
    states = []
    for before, word in zip(["", *words], words):
        is_searched = bool(re.search(r"(?:-I|isystem) | -I| -isystem", f"{before} {word}"))
        for name in filter(None, re.split("[=,:]", re.sub("^(?:-[BIL]|-isystem|@)", "", word))):
            path = os.path.realpath(os.path.join(directory, name))
            states.append(state_of(path, is_searched or path.endswith("/include")))
    return list(filter(None, states))


@functools.lru_cache(maxsize=None)
def state_of_compiler(variables: Variables) -> str:
    """Asks the compiler which tools, headers and libraries it would use now, and looks at them."""
    with tempfile.TemporaryDirectory() as scratch:
        plan = Popen(
            [COMPILER, "-###", "-fsycl", "-x", "c++", os.devnull],
            env=dict(variables, TMPDIR=scratch),
            cwd=scratch,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ).communicate()[0]
    words = [quoted or bare for quoted, bare in re.findall(r'"(.*?)"|(\S+)', os.fsdecode(plan))]
    for program in (COMPILER, os.path.realpath(COMPILER)):
        words += [f"{os.path.dirname(program)}/{place}" for place in ("", "../lib", "../include")]
    for name, value in variables:
        if name.endswith(("PATH", "CFG")):
            words.append(f"-I{value}" if re.search("^CPATH|INCLUDE", name) else value)
    return digest(states_of(SYSTEM + [word for word in words if re.search("/|isystem", word)], "/"))


def pack(output: Any) -> Any:
    return {"bytes": output.decode("latin-1")} if isinstance(output, bytes) else output


def unpack(packed: Any) -> Any:
    return packed["bytes"].encode("latin-1") if isinstance(packed, dict) else packed


class Probe:
    """Stands for a process of the compiler, which starts only if its answer is not known."""

    def __init__(self, args: Any, words: List[str], options: Dict[str, Any]) -> None:
        self.args, self.words, self.options = args, words, options
        self.directory = Path(options.pop("cwd", None) or ".").resolve()
        variables = options.pop("env", None)
        self.environment = dict(os.environ if variables is None else variables)
        self.process: Any = None

    def started(self) -> Any:
        if not self.process:
            place = {"cwd": self.directory, "env": self.environment}
            self.process = Popen(self.args, **place, **self.options)
        return self.process

    def __getattr__(self, name: str) -> Any:
        return getattr(self.started(), name)

    def __enter__(self) -> "Probe":
        return self

    def __exit__(self, *failure: Any) -> None:
        self.started().__exit__(*failure)

    def named_files(self) -> Dict[str, bytes]:
        """The configuration writes its programs anew each time, so only their contents tell."""
        paths = {word: self.directory / word for word in self.words[1:]}
        return {word: path.read_bytes() for word, path in paths.items() if os.path.isfile(path)}

    def files_here(self) -> Set[Tuple[str, int, int]]:
        return set(walk(str(self.directory), 1, set()))

    def recall(self, answer: Dict[str, Any]) -> Any:
        for name, (mode, content) in answer["files"].items():
            (self.directory / name).write_bytes(unpack(content))
            (self.directory / name).chmod(mode)
        self.process = Popen(["/bin/sh", "-c", f"exit {answer['status']:d}"])
        self.process.wait()
        return tuple(map(unpack, answer["outputs"]))

    def is_lasting(self, outputs: Any) -> bool:
        """A failure lasts if it is the compiler's own word, and not the machine's bad moment."""
        shown = self.options.get("stderr") in (subprocess.PIPE, subprocess.STDOUT)
        status = self.process.returncode
        return status == 0 or (status == 1 and shown and not re.search(MISHAP, repr(outputs)))

    def keep(self, entry: Path, state: str, outputs: Any, written: List[Path]) -> None:
        answer: Dict[str, Any] = {"state": state, "status": self.process.returncode}
        answer["outputs"] = list(map(pack, outputs))
        answer["files"] = {p.name: (p.stat().st_mode, pack(p.read_bytes())) for p in written}
        with tempfile.NamedTemporaryFile("w", dir=STORE, delete=False) as unfinished:
            json.dump(answer, unfinished)
        os.replace(unfinished.name, entry)

    def communicate(self, input: Any = None, timeout: Optional[float] = None) -> Any:
        named = self.named_files()
        # Nothing here knows which files a program includes from its own directory.
        if self.process or re.search(r'include\s*"', repr((named, input))):
            return self.started().communicate(input, timeout)
        settings = sorted(self.environment.items())
        variables = tuple(pair for pair in settings if not OF_ONE_REPLAY.match(pair[0]))
        question = digest(self.words, named, input, self.directory, variables, self.options)
        entry = Path(STORE, question)
        places = states_of([word for word in self.words if word not in named], str(self.directory))
        state = digest(places, state_of_compiler(variables))
        with contextlib.suppress(OSError, ValueError):
            answer = json.loads(entry.read_text())
            if answer["state"] == state:
                return self.recall(answer)

        before = self.files_here()
        outputs = self.started().communicate(input, timeout)
        written = [Path(path) for path, _, _ in self.files_here() - before]
        if self.is_lasting(outputs) and self.named_files() == named:
            with contextlib.suppress(OSError):
                self.keep(entry, state, outputs, written)
        return outputs


def words_of(args: Any, options: Dict[str, Any]) -> List[str]:
    """Returns none for a command that needs a shell's help, or has a file as a stream."""
    ordinary = (None, subprocess.PIPE, subprocess.STDOUT, subprocess.DEVNULL)
    if any(options.get(stream) not in ordinary for stream in ("stdin", "stdout", "stderr")):
        return []
    if isinstance(args, (list, tuple)):
        return [] if options.get("shell") else list(map(os.fsdecode, args))
    with contextlib.suppress(ValueError):
        if not re.search(r"[|;&<>$`*?~(\n]", os.fsdecode(args)):
            return shlex.split(os.fsdecode(args))
    return []


def is_loading_configuration() -> bool:
    callers = traceback.walk_stack(inspect.currentframe())
    return any(frame.f_code.co_name == "load_from_path" for frame, _ in callers)


class ProcessOrProbe(Popen):  # type: ignore[misc]
    """Only a configuration's commands are probes. A test's always run."""

    def __new__(cls, *given: Any, **options: Any) -> Any:
        is_asked = len(given) == 1 and is_loading_configuration()
        words = words_of(given[0], options) if is_asked else []
        if words and os.path.realpath(words[0]) == os.path.realpath(COMPILER):
            return Probe(given[0], words, options)
        return super().__new__(cls)


setattr(subprocess, "Popen", ProcessOrProbe)
del sys.argv[:3]
sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[0])))
runpy.run_path(sys.argv[0], run_name="__main__")
