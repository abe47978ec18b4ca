"""Times one contender on one workload, inside the contender's own environment.

    python -I worker.py [DIRECTORY TO IMPORT FROM]

It is a worker of the harness's protocol. A request's `input` holds the samples, `measure` says what
is wanted of them, and the reply has it as `value`. The clock runs around the call alone: laying
files out and reading results back happen outside it.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import marshal
import os
import runpy
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from statistics import fmean, median
from time import perf_counter
from types import SimpleNamespace
from typing import Any

_SERVING = runpy.run_path(str(Path(__file__).parent.parent / "conformance/patchers/serving.py"))
# Programs for a new process. The first two print their own time.
_IMPORT = "import time; t = time.perf_counter(); import purepatch; print(time.perf_counter() - t)"
_FIRST_CALL = """
import marshal, time, purepatch
arguments = marshal.loads(sys.stdin.buffer.read())
started = time.perf_counter()
text = purepatch.apply(*arguments)
print(time.perf_counter() - started, text, sep="\\n", end="")
"""
_COMMAND = "from {} import main; sys.exit(main())"  # as the script that pip installs


@dataclass
class Call:
    run: Callable[[], Any]
    outcome: Callable[[Any], object]  # from what `run` returned to what a sample expects
    reset: Callable[[], None] = lambda: None
    times_itself: bool = False

    def timed(self) -> tuple[float, Any]:
        self.reset()
        run = self.run
        started = perf_counter()
        result = run()
        seconds = perf_counter() - started
        if self.times_itself:
            said, _, result = result.decode().partition("\n")
            seconds = float(said)
        return seconds, result

    def check(self) -> tuple[float | None, object]:
        """The time and the outcome or, if the call raises, no time and the error."""
        try:
            seconds, result = self.timed()
        except Exception as error:
            return None, f"{type(error).__name__}: {error}"
        return seconds, fingerprint(self.outcome(result))

    def peak_bytes(self) -> int:
        self.reset()
        tracemalloc.start()
        self.run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak


def fingerprint(outcome: object) -> object:
    """An outcome in a form that is short enough to send: files become their hashes."""
    if not isinstance(outcome, dict):
        return outcome
    return {path: hashlib.sha256(text.encode()).hexdigest() for path, text in outcome.items()}


def prepare(name: str, sample: SimpleNamespace, argv: list[str]) -> Call:
    """Each library's quickest documented call, with its defaults."""
    path, source = next(iter(sample.files.items()))
    patch = sample.patch

    def in_memory(function: Callable[..., str], *args: object, **named: object) -> Call:
        return Call(partial(function, *args, **named), lambda text: {path: text})

    match name:
        case "apply":
            return in_memory(_purepatch().apply, patch, source)
        case "apply_edit" | "replace_all":
            every = {"replace_all": True} if name == "replace_all" else {}
            edit = source, sample.search, sample.replacement
            return in_memory(_purepatch().apply_edit, *edit, **every)
        case "apply_files in memory":
            return Call(partial(_in_a_dict, _purepatch(), sample), dict)
        case "failed apply_edit":
            return Call(partial(_failed_edit, _purepatch(), source, sample), lambda line: line)
        case "failed apply_files":
            return Call(partial(_failed_patch, _purepatch(), sample), _failed_hunks)
        case "apply_files":
            whole = {"format": "whole-file", "overwrite": True}
            options = whole if sample.format == "whole-file" else {}
            return _on_disk(sample, partial(_purepatch().apply_files, patch, ".", **options))
        case "with durable":
            return _on_disk(sample, partial(_purepatch().apply_files, patch, ".", durable=True))
        case "bare calls":
            return _on_disk(sample, partial(_bare_calls, _purepatch(), patch, list(sample.files)))
        case "TextEditor":
            return _in_an_editor(path, sample)
        case "adapter":
            return _through_adapter(argv[0], path, sample)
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
            return Call(partial(_spawn, _python(_IMPORT)), lambda _: None, times_itself=True)
        case "first call":
            run = partial(_spawn, _python(_FIRST_CALL), marshal.dumps((patch, source)))
            return Call(run, lambda text: {path: text}, times_itself=True)
        case "purepatch":
            return _on_disk(
                sample, partial(_spawn, _python(_COMMAND.format(*argv)), patch.encode())
            )
        case "purepatch --batch":
            return _batch(sample, _python(_COMMAND.format(*argv)))
        case "empty interpreter":
            return Call(partial(_spawn, [sys.executable, "-I", "-c", ""]), lambda _: None)
        case "count":
            counts = [partial(text.count, "\n") for text in sample.files.values()]
            run_all = counts[0] if len(counts) == 1 else lambda: [count() for count in counts]
            return Call(run_all, lambda _: None)
        case "copy and rename":
            return _on_disk(sample, partial(_copy_and_rename, list(sample.files)))
    raise ValueError(f"no call is named {name}")


def _purepatch() -> Any:
    library = import_module("purepatch")
    if not Path(str(library.__file__)).is_relative_to(sys.argv[1]):
        raise ImportError(f"{library.__file__} is not the purepatch of {sys.argv[1]}")
    return library


def _python(program: str) -> list[str]:
    """The command that runs `program` in a new process, where it finds the same purepatch."""
    return [sys.executable, "-I", "-c", f"import sys; sys.path[:0] = {sys.argv[1:]}\n{program}"]


def _in_a_dict(library: Any, sample: SimpleNamespace) -> dict[str, str]:
    files = dict(sample.files)
    library.apply_files(sample.patch, files)
    return files


def _batch(sample: SimpleNamespace, command: list[str]) -> Call:
    """The sample's predictions, repeated, against a repository of its files. One core is used."""
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    tree = _on_disk(sample, lambda: None)
    tree.reset()
    for argv in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=base"]):
        _spawn([*git, *argv])
    commit = _spawn([*git, "rev-parse", "HEAD"]).decode().strip()
    rows = [{"base_commit": commit, **json.loads(line)} for line in sample.patch.splitlines()]
    Path("predictions.jsonl").write_text(
        "".join(json.dumps(r) + "\n" for r in rows) * sample.repeat
    )

    def outcome(output: bytes) -> object:
        """The files that git makes of the diffs, if each was printed every time."""
        diffs = [row["model_patch"] for row in map(json.loads, output.splitlines())]
        if diffs != diffs[: len(rows)] * sample.repeat:
            return None
        _spawn([*git, "apply", "--whitespace=nowarn"], "".join(diffs[: len(rows)]).encode())
        return tree.outcome(None)

    argv = [*command, "--batch", "predictions.jsonl", "-d", ".", "--jobs", "1"]
    return Call(partial(_spawn, argv), outcome, tree.reset)


def _failed_edit(library: Any, source: str, sample: SimpleNamespace) -> object:
    """The closest line, or 0 for an edit with too many places."""
    try:
        library.apply_edit(source, sample.search, sample.replacement)
    except (library.NoMatchError, library.AmbiguousMatchError) as error:
        str(error)  # a message built on demand is part of the wait
        return 0 if isinstance(error, library.AmbiguousMatchError) else error.closest_line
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
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).unlink(missing_ok=True)
            Path(path).write_bytes(text.encode())

    return Call(run, lambda _: {p: Path(p).read_bytes().decode() for p in sample.files}, reset)


def _in_an_editor(path: str, sample: SimpleNamespace) -> Call:
    """As in a session: the editor is there already, and has shown the file."""
    _purepatch()
    editor = import_module("purepatch.tools").TextEditor(".")
    edit = {"path": path, "old_str": sample.search, "new_str": sample.replacement}
    call = _on_disk(sample, partial(editor.run, {"command": "str_replace", **edit}))

    def reset() -> None:
        call.reset()
        editor.run({"command": "view", "path": path})

    return Call(call.run, call.outcome, reset)


def _through_adapter(peer: str, path: str, sample: SimpleNamespace) -> Call:
    """A peer on disk, called just as it is in the comparison."""
    adapters, data = _SERVING["adapters"](), sample.patch.encode()
    if sample.format == "str-replace":
        edit = {"path": path, "old": sample.search, "new": sample.replacement, "all": False}
        data = json.dumps(edit).encode()
    job = adapters.Job(os.getcwd(), data, sample.format, False, 2, path)
    return _on_disk(sample, partial(adapters.ADAPTERS[peer]().apply, job))


def _copy_and_rename(paths: list[str]) -> None:
    """The least that replaces a file whole or not at all: no lock, no check, no way back."""
    for path in paths:
        source, staged = os.open(path, os.O_RDONLY), os.open(path + "~", os.O_WRONLY | os.O_CREAT)
        os.write(staged, os.read(source, os.fstat(source).st_size))
        os.close(source)
        os.close(staged)
        os.replace(path + "~", path)


def _bare_calls(library: Any, patch: str, paths: list[str]) -> None:
    """Lock, read, stage, read again and rename. Several files keep their old ones until the end."""

    def read(path: str) -> bytes:
        size, descriptor = os.lstat(path).st_size, os.open(path, os.O_RDONLY)
        data = os.read(descriptor, size + 1)
        os.close(descriptor)
        return data

    folders = {".", *(os.path.dirname(path) or "." for path in paths)}
    locks = [os.open(folder, os.O_RDONLY) for folder in folders]
    for lock in locks:
        fcntl.flock(lock, fcntl.LOCK_EX)
    kept = paths if len(paths) > 1 else []
    for path, file in zip(paths, library.parse(patch), strict=True):
        staged = os.open(path + "~", os.O_WRONLY | os.O_CREAT | os.O_EXCL)
        os.write(staged, library.apply(file, read(path)))
        os.fstat(staged)
        os.close(staged)
    for path in kept:
        os.link(path, path + "~~")
    for path in paths:
        read(path)
    for path in paths:
        os.replace(path + "~", path)
    for path in kept:
        os.unlink(path + "~~")
    for lock in locks:
        os.close(lock)


def _spawn(argv: list[str], stdin: bytes = b"") -> bytes:
    return subprocess.run(argv, input=stdin, stdout=subprocess.PIPE, check=True).stdout


@cache
def _calls(file: str) -> list[Call]:
    name, argv, samples = json.loads(Path(file).read_bytes())
    return [prepare(name, SimpleNamespace(**sample), argv) for sample in samples]


def answer(request: dict[str, Any]) -> dict[str, Any]:
    os.chdir(request["root"])
    os.environ["GIT_CEILING_DIRECTORIES"] = os.path.dirname(request["root"])
    calls = _calls(request["input"])
    value: object = None
    match request["measure"]:
        case "outcomes":
            value = [call.check() for call in calls]
        case "peak":
            value = fmean(call.peak_bytes() for call in calls)
        case "time":
            calls = [call for number, call in enumerate(calls) if number not in request["skipped"]]
            value = fmean(median(c.timed()[0] for _ in range(request["repeats"])) for c in calls)
    return {"status": "applied", "value": value}


if __name__ == "__main__":
    sys.path[:0] = sys.argv[1:]
    _SERVING["serve"](lambda: ({}, answer))
