"""`purepatch --batch`: turns each prediction of a run into a clean diff and a verdict."""

from __future__ import annotations

import json
import multiprocessing
import os
import re
import signal
import sys
import threading
from codecs import BOM_UTF8
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any

from ._apply_files import applied
from ._errors import PatchError
from ._options import Options
from ._process import opened, write
from ._report import ApplyReport
from .git import Revision

_CHUNK = 32  # rows that a process takes at a time
_OPEN_REPOSITORIES = 64
_CLEAR_LINE = "\r" + " " * 20 + "\r"

Tasks = dict[str, tuple[object, object]]  # for each instance_id, its repo and base_commit
Done = list[tuple[str, str]]  # each row as it is printed, and how the summary counts it


class Repairer:
    """Judges rows. It is made before the processes, and opens repositories only when it is used."""

    def __init__(self, options: Options, format: str | None, folder: str, has_many: bool) -> None:
        """`folder` is the one repository, unless it `has_many` in it."""
        self.tasks: Tasks = {}
        self._options = options
        self._format = format
        self._folder = folder
        self._has_many = has_many
        self._open: dict[str, Revision] = {}

    def repair(self, lines: list[bytes]) -> Done:
        return [self._repaired(line) for line in lines]

    def _repaired(self, line: bytes) -> tuple[str, str]:
        row = None
        try:
            row = _row(line)
            report = applied(_patch(row), self._format, self._revision(row), self._options)
            report.warnings = report.file_warnings(parses=False)  # parsing would double the time
            if failure := next((file.error for file in report.files if file.error), None):
                verdict = _verdict(failure.code, str(report), report.repairs)
            else:
                row["model_patch"] = _diff(report)
                verdict = _verdict(None, str(report), report.repairs)
        except PatchError as error:
            verdict = _verdict(error.code, str(error), [])
        except Exception as error:  # one row must not end a run of thousands
            verdict = _verdict("internal-error", repr(error), [])
        row = _unread(line) if row is None else row
        row.setdefault("model_patch", None)  # SWE-bench needs the key
        row["purepatch"] = verdict
        kind = verdict["code"] or ("ok, repaired" if verdict["repairs"] else "ok")
        return json.dumps(row) + "\n", kind

    def _revision(self, row: dict[str, Any]) -> Revision:
        name = row.get("instance_id")
        repo, commit = self.tasks.get(name, (None, None)) if isinstance(name, str) else (None, None)
        repo, commit = row.get("repo") or repo, row.get("base_commit") or commit
        if not isinstance(commit, str) or (self._has_many and not isinstance(repo, str)):
            reason = f"the row has no repo and base_commit, and --tasks gives none for {name!r}"
            raise PatchError(reason, code="bad-row")
        key = str(repo) if self._has_many else ""
        if key in self._open:
            return self._open[key].at(commit)
        if len(self._open) >= _OPEN_REPOSITORIES:
            self._open.clear()
        self._open[key] = Revision(self._path_of(key) if key else self._folder, commit)
        return self._open[key]

    def _path_of(self, repo: str) -> str:
        names = [repo, repo.replace("/", "__"), repo.rpartition("/")[2]]
        if not (os.path.isabs(repo) or ".." in repo.replace("\\", "/").split("/")):
            for name in (name + suffix for name in names for suffix in ("", ".git")):
                path = os.path.join(self._folder, name)
                # Not any folder will do: django/django is also a package in the clone django.
                if any(os.path.exists(os.path.join(path, mark)) for mark in (".git", "HEAD")):
                    return path
        reason = f"{self._folder} has no repository named {' or '.join(dict.fromkeys(names))}"
        raise PatchError(reason, code="no-such-commit")


def _row(line: bytes) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise PatchError(f"the row is not JSON: {error}", code="bad-row") from None
    if not isinstance(row, dict):
        raise PatchError("the row is not a JSON object", code="bad-row")
    return row


def _unread(line: bytes) -> dict[str, Any]:
    """A row that was cut short keeps the names by which SWE-bench counts it as unsolved."""
    text = line.decode(errors="replace").rstrip("\r\n")
    names = re.findall(r'"(instance_id|model_name_or_path)": *"([^"\\]*)"', text)
    return {**dict(names), "unread": text}


def _patch(row: dict[str, Any]) -> str:
    patch = row.get("model_patch") or row.get("full_output")
    if not patch:
        raise PatchError("the row has no model_patch and no full_output", code="no-edit")
    if not isinstance(patch, str):
        raise PatchError("the row's patch is not a string", code="bad-row")
    return patch


def _diff(report: ApplyReport) -> str:
    if not report.diff:
        raise PatchError("the patch leaves every file as it was", code="no-edit")
    try:
        report.diff.encode()
    except UnicodeEncodeError:
        reason = "its diff has bytes that are not UTF-8, which a row cannot hold"
        raise PatchError(reason, code="encoding") from None
    return report.diff


def _verdict(code: str | None, message: str, repairs: list[str]) -> dict[str, Any]:
    return {"ok": code is None, "repairs": repairs, "code": code, "message": message}


def _lines(name: str) -> Iterator[bytes]:
    """The rows of a file of JSON lines or, as SWE-bench also takes, of one JSON list or object."""
    try:
        with opened(name) as file:
            first = file.readline()
            if b"\0" in first[:4]:
                raise PatchError(f"{name} looks like UTF-16; save it as UTF-8", code="encoding")
            first = first.removeprefix(BOM_UTF8)
            lines: Iterable[bytes] = chain([first], file)
            if first.startswith(b"[") or first.strip() == b"{" or name.lower().endswith(".json"):
                lines = _members(first + file.read(), name)
            yield from filter(bytes.strip, lines)
    except OSError as error:
        raise PatchError(f"cannot read {name}: {error.strerror}", code="io-error") from None


def _members(content: bytes, name: str) -> list[bytes]:
    try:
        whole = json.loads(content)
    except (ValueError, RecursionError) as error:
        if re.match(rb"\s*\{.*\}\s*\n", content):
            return content.split(b"\n")  # JSON lines, in spite of the name
        raise PatchError(f"{name} is not JSON: {error}", code="bad-row") from None
    if isinstance(whole, dict) and all(isinstance(row, dict) for row in whole.values()):
        whole = [{"instance_id": key} | row for key, row in whole.items()]
    return [json.dumps(row).encode() for row in (whole if isinstance(whole, list) else [whole])]


def _tasks(name: str) -> Tasks:
    tasks: Tasks = {}
    for number, line in enumerate(_lines(name), 1):
        try:
            task = _row(line)
            tasks[task["instance_id"]] = task.get("repo"), task["base_commit"]
        except (PatchError, KeyError, TypeError):
            reason = f"row {number} of {name} is no JSON object with instance_id and base_commit"
            raise PatchError(reason) from None
    return tasks


def repair_all(
    predictions: str, tasks: str | None, repairer: Repairer, jobs: int | None, is_quiet: bool
) -> None:
    """Prints the rows in order, and then a summary on standard error, also if it is interrupted."""
    repairer.tasks = _tasks(tasks) if tasks else {}
    lines = _lines(predictions)
    chunks = iter(lambda: list(islice(lines, _CHUNK)), [])
    counts: Counter[str] = Counter()
    # A container may have fewer cores than its machine.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    shows_progress = sys.stderr.isatty() and not sys.stdout.isatty() and not is_quiet
    try:
        with closing(_in_order(chunks, repairer, jobs or cores)) as results:
            for done in results:
                with _uninterrupted():
                    _print("".join(row for row, _ in done))
                    counts.update(kind for _, kind in done)
                if shows_progress:
                    print(f"\r{counts.total():,} rows", end="", file=sys.stderr, flush=True)
    finally:
        if counts and not is_quiet:
            rows = [f"{count:>9,}  {kind}" for kind, count in counts.most_common()]
            summary = "\n".join([*rows, f"{counts.total():>9,}  rows"])
            print(_CLEAR_LINE + summary if shows_progress else summary, file=sys.stderr)
    if not counts:
        raise PatchError(f"{predictions} has no rows", code="no-edit")


def _in_order(
    chunks: Iterator[list[bytes]], repairer: Repairer, jobs: int
) -> Generator[Done, None, None]:
    first = list(islice(chunks, 2 if jobs > 1 else 0))
    if len(first) < 2:  # too little work, or too few cores, to start processes for
        yield from map(repairer.repair, chain(first, chunks))
        return
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(repairer,))
    waiting: deque[Future[Done]] = deque()  # a few for each process, so that memory stays level
    try:
        for chunk in chain(first, chunks):
            waiting.append(pool.submit(_repair, chunk))
            if len(waiting) > 4 * jobs:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenExecutor:
        raise PatchError("a process was killed, perhaps for memory", code="io-error") from None
    finally:
        pool.shutdown(cancel_futures=True)


_repairer: Repairer  # of this process


def _start(repairer: Repairer) -> None:
    global _repairer
    _repairer = repairer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """If the parent is killed, this process would wait for ever, and keep the output open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _repair(lines: list[bytes]) -> Done:
    return _repairer.repair(lines)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits for the end of the block, so that no row is printed in part."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(each, lambda number, _: held.append(number)) for each in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
    for each in held[:1]:
        signal.raise_signal(each)


def _print(rows: str) -> None:
    try:
        write(sys.stdout, rows)
    except OSError as error:
        raise PatchError(f"cannot write the rows: {error.strerror}", code="io-error") from None
