"""Times one contender on one workload, inside the contender's own environment.

    python -I worker.py DESCRIPTOR [DIRECTORY TO IMPORT FROM]

It imports nothing of the project's, and answers requests on the descriptor. The clock runs around
the call alone: laying files out and reading results back happen outside it.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import fmean, median
from time import perf_counter
from types import SimpleNamespace
from typing import Any

_IMPORT = "import time; t = time.perf_counter(); import purepatch; print(time.perf_counter() - t)"


@dataclass
class Call:
    run: Callable[[], Any]
    outcome: Callable[[Any], object]  # from what `run` returned to what a sample expects
    reset: Callable[[], None] | None = None
    times_itself: bool = False

    def seconds(self) -> float:
        if self.reset:
            self.reset()
        run = self.run
        if self.times_itself:
            return float(run())
        started = perf_counter()
        run()
        return perf_counter() - started

    def check(self) -> object:
        if self.reset:
            self.reset()
        return self.outcome(self.run())

    def peak_bytes(self) -> int:
        tracemalloc.start()
        self.run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak


def prepare(name: str, sample: SimpleNamespace, argv: list[str]) -> Call:
    """Each library's quickest documented call, with its defaults."""
    path, source = next(iter(sample.files.items()))
    patch = sample.patch

    def in_memory(function: Callable[..., str], *args: object, **named: object) -> Call:
        return Call(partial(function, *args, **named), lambda text: {path: text})

    match name:
        case "apply":
            return in_memory(_purepatch().apply, patch, source)
        case "apply_edit":
            return in_memory(_purepatch().apply_edit, source, sample.search, sample.replacement)
        case "failed apply_edit":
            return Call(partial(_failed_edit, _purepatch(), source, sample), lambda line: line)
        case "failed apply_files":
            return Call(partial(_failed_patch, _purepatch(), sample), _failed_hunks)
        case "apply_files":
            return _on_disk(sample, partial(_purepatch().apply_files, patch, "."))
        case "mpatch":
            return in_memory(import_module("mpatch").patch_content, patch, original=source)
        case "unipatch":
            return in_memory(import_module("unipatch").apply_patch, source, patch)
        case "openai-agents":
            # Its in-memory call takes the chunks of one file, so it is spared the envelope.
            chunks = patch[patch.index("@@") : patch.rindex("*** End Patch")]
            return in_memory(import_module("agents").apply_diff, source, chunks)
        case "codex-apply-patch":
            apply = import_module("codex_apply_patch").apply_patch_in_memory
            return Call(lambda: apply(patch, sample.files).files, dict)
        case "command":
            return _on_disk(sample, partial(_spawn, argv, patch.encode()))
        case "filter":  # prints the result, which spares it writing a file
            call = _on_disk(sample, partial(_spawn, argv, patch.encode()))
            return Call(call.run, lambda output: {path: output.decode()}, call.reset)
        case "import":
            _purepatch()
            run = partial(_spawn, [sys.executable, "-I", "-c", _IMPORT])
            return Call(run, lambda _: None, times_itself=True)
        case "empty interpreter":
            return Call(partial(_spawn, [sys.executable, "-I", "-c", ""]), lambda _: None)
        case "count":
            counts = [partial(text.count, "\n") for text in sample.files.values()]
            run_all = counts[0] if len(counts) == 1 else lambda: [count() for count in counts]
            return Call(run_all, lambda _: None)
    raise ValueError(f"no call is named {name}")


def _purepatch() -> Any:
    library = import_module("purepatch")
    home = sys.argv[2] if len(sys.argv) > 2 else sys.prefix
    if not Path(str(library.__file__)).is_relative_to(home):
        raise ImportError(f"{library.__file__} is not the purepatch of {home}")
    return library


def _failed_edit(library: Any, source: str, sample: SimpleNamespace) -> object:
    try:
        library.apply_edit(source, sample.search, sample.replacement)
    except library.NoMatchError as error:
        str(error)  # a message built on demand is part of the wait
        return error.closest_line
    raise AssertionError("the edit was applied")


def _failed_patch(library: Any, sample: SimpleNamespace) -> Any:
    report = library.apply_files(sample.patch, dict(sample.files))
    str(report)
    return report


def _failed_hunks(report: Any) -> int:
    return sum(hunk.line is None for file in report.files for hunk in file.hunks)


def _on_disk(sample: SimpleNamespace, run: Callable[[], object]) -> Call:
    def reset() -> None:
        for path, text in sample.files.items():
            Path(path).parent.mkdir(exist_ok=True)
            Path(path).unlink(missing_ok=True)
            Path(path).write_bytes(text.encode())

    return Call(run, lambda _: {p: Path(p).read_bytes().decode() for p in sample.files}, reset)


def _spawn(argv: list[str], stdin: bytes = b"") -> bytes:
    return subprocess.run(argv, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def serve(parent: Connection) -> None:
    name, argv, samples = parent.recv()
    calls = [prepare(name, SimpleNamespace(**sample), argv) for sample in samples]
    parent.send(None)
    while True:
        match parent.recv():
            case "check":
                parent.send([call.check() for call in calls])
            case "peak":
                parent.send(fmean(call.peak_bytes() for call in calls))
            case repeats:
                parent.send(fmean(median(c.seconds() for _ in range(repeats)) for c in calls))


if __name__ == "__main__":
    sys.path[:0] = sys.argv[2:]
    os.environ["GIT_CEILING_DIRECTORIES"] = str(Path.cwd().parent)
    connection = Connection(int(sys.argv[1]))
    try:
        serve(connection)
    except Exception as error:
        connection.send(RuntimeError(f"{type(error).__name__}: {error}"))
