"""Gives the cases to the patchers, and remembers what the peers wrote and the oracles said."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from difflib import unified_diff
from pathlib import Path
from typing import Any

from .. import runner
from ..case import Case, File, Tree
from ..judge import attempt, input_of
from ..patchers import builtin
from ..patchers.base import Patcher
from ..text import lines_of, shared_ends
from . import oracles

SAMPLED = 8  # peers get one in so many of the accepted calls, which are many and much alike
_TIMEOUT = 10.0
_HARNESS = Path(__file__).parent.parent
# How a file changed: the bytes kept at its start and at its end, and those between, as Latin-1.
Splice = tuple[int, int, str]


@dataclass(frozen=True)
class Answer:
    """What a patcher said and did."""

    status: str
    message: str
    repairs: tuple[str, ...]
    code: str
    changes: dict[str, Splice | None]  # None: deleted

    def tree(self, before: Tree) -> Tree:
        tree = dict(before)
        for path, splice in self.changes.items():
            old = tree.pop(path, File(b"")).data
            if splice:
                head, tail, middle = splice
                tree[path] = File(old[:head] + middle.encode("latin-1") + old[len(old) - tail :])
        return tree


Row = dict[str, Any]


def run(cases: Sequence[Case], patchers: Sequence[Patcher], cache: Path, jobs: int) -> list[Row]:
    """A row for each case and each patcher that takes it."""
    adapters = _hash_of_code("patchers/**/*.py", "patchers/**/*.cjs")
    rules = _hash_of_code("field/oracles.py", "field/reading.py")
    peers = builtin.BUILTIN.keys() - {builtin.OURS}

    def examine(case: Case) -> list[Row]:
        content, rows = hash_of_case(case), []
        with closing(_Memory(cache / "memory.sqlite")) as memory:
            for patcher in (patcher for patcher in patchers if patcher.accepts(case)):
                key = f"{patcher.name} {patcher.version} {adapters} {content}"
                is_peer = patcher.name in peers
                if is_peer and not is_sampled(case):
                    continue
                if is_peer and (kept := memory.get(key)):
                    answer = Answer(**kept)
                else:
                    answer = _ask(patcher, case)
                    if is_peer:
                        memory.put(key, asdict(answer))
                if answer.status != "unsupported":
                    rows.append(_row(case, content, patcher, answer, memory, rules))
        return rows

    return [row for rows in runner.spread(examine, cases, jobs, patchers) for row in rows]


def is_sampled(case: Case) -> bool:
    return case.basis != "reference" or zlib.crc32(case.id.encode()) % SAMPLED == 0


def _row(
    case: Case, content: str, patcher: Patcher, answer: Answer, memory: _Memory, rules: str
) -> Row:
    row = {
        "case": case.id,
        "source": case.family,
        "model": case.about,
        "format": case.format,
        "basis": case.basis,
        "patcher": patcher.name,
        "version": patcher.version,
        "status": answer.status,
        "message": answer.message,
        "repairs": sorted(set(answer.repairs)),
        "code": answer.code,
    }
    if answer.status != "applied":
        return row | {"verdict": "refused", "left_changes": bool(answer.changes)}
    result = answer.tree(case.before)
    key = f"{content}-{_hash_of_tree(result)}"
    remembered = f"{rules} {key} {case.basis} {_hash_of_tree(case.after or {})}"
    if not (judged := memory.get(remembered)):
        finding = oracles.judge(case, result)
        judged = {
            "verdict": finding.verdict,
            "why": finding.why,
            "broke_syntax": oracles.breaks_syntax(case.before, result),
            "diff": "" if finding.verdict == "right" else diff(case.before, result),
        }
        memory.put(remembered, judged)
    return row | {"key": key, **judged}


def _ask(patcher: Patcher, case: Case) -> Answer:
    made = attempt(case, patcher, _TIMEOUT)
    before, reply = dict(case.before), made.reply
    changes: dict[str, Splice | None] = dict.fromkeys(before.keys() - made.tree.keys())
    for path, file in made.tree.items():
        if path not in before or before[path].data != file.data:
            changes[path] = _splice(before.get(path, File(b"")).data, file.data)
    return Answer(reply.status, reply.message[:2000], reply.repairs, reply.code, changes)


def _splice(old: bytes, new: bytes) -> Splice:
    lines = lines_of(new.decode("latin-1"))
    start, end = shared_ends(lines_of(old.decode("latin-1")), lines)
    head, tail = sum(map(len, lines[:start])), sum(map(len, lines[len(lines) - end :]))
    return head, tail, new[head : len(new) - tail].decode("latin-1")


def diff(before: Tree, after: Tree) -> str:
    def lines(tree: Tree, path: str) -> list[str]:
        return tree.get(path, File(b"")).data.decode(errors="replace").split("\n")

    return "\n".join(
        line
        for path in sorted({*before, *after})
        for line in unified_diff(lines(before, path), lines(after, path), path, path, lineterm="")
    )


def hash_of_case(case: Case) -> str:
    return _hash([input_of(case), _hash_of_tree(case.before).encode()])


def _hash_of_tree(tree: Tree) -> str:
    return _hash(part for path in sorted(tree) for part in (path.encode(), tree[path].data))


def _hash_of_code(*patterns: str) -> str:
    return _hash(path.read_bytes() for glob in patterns for path in sorted(_HARNESS.glob(glob)))


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


class _Memory:
    """A table on disk that several processes may share."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._database.execute("PRAGMA synchronous = OFF")
        self._database.execute("CREATE TABLE IF NOT EXISTS memory (key TEXT PRIMARY KEY, value)")

    def get(self, key: str) -> Any:
        found = self._database.execute("SELECT value FROM memory WHERE key = ?", [key]).fetchone()
        return found and json.loads(found[0])

    def put(self, key: str, value: object) -> None:
        self._database.execute("REPLACE INTO memory VALUES (?, ?)", [key, json.dumps(value)])

    def close(self) -> None:
        self._database.close()
