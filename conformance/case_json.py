"""A case as a line of JSON, and back. docs/corpus.md describes the fields."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from difflib import SequenceMatcher
from typing import Any, Literal

from . import schemas
from .case import Case, Edit, File, Tree
from .text import is_crlf, lines_of

Shared = Mapping[str, str]  # texts that many cases start from, by name
Share = Callable[[bytes, str, Shared], object]  # spells a file, given its content and its path

_NAMES = ("id", "family", "format", "basis")
_DEFAULTS = {"may_refuse": False, "reverse": False, "fuzz": 2, "about": ""}
_KINDS: tuple[Literal["executable", "symlink"], ...] = ("executable", "symlink")
_LARGEST_KEPT = 8_000  # bytes


def encode(case: Case, shared: Shared, share: Share | None = None) -> str:
    record = {name: getattr(case, name) for name in _NAMES}
    record |= {n: getattr(case, n) for n, usual in _DEFAULTS.items() if getattr(case, n) != usual}
    record |= {"says": case.says} if case.says else {}
    record |= {"edit": asdict(case.edit)} if case.edit else {"patch": _spell(case.patch)}
    trees = {"before": case.before, "after": case.after}
    for side, tree in trees.items():
        record[side] = tree and {
            path: (share or _share)(file.data, path, shared) for path, file in sorted(tree.items())
        }
    for kind in _KINDS:
        paths = {
            side: sorted(path for path, file in (tree or {}).items() if file.kind == kind)
            for side, tree in trees.items()
        }
        if any(paths.values()):
            record[kind] = paths
    return json.dumps(record, separators=(",", ":"))


def decode(record: Any, family: str, shared: Shared) -> Case:
    """`family` is for a record that names none. A ValueError says what is broken."""
    schemas.check({"family": family, **record} if isinstance(record, dict) else record, "case")
    given = {"family": family, "basis": "intent", **_DEFAULTS, **record}
    given["fuzz"] = int(given["fuzz"])
    return Case(
        before=_tree(given, "before", shared),
        after=None if given["after"] is None else _tree(given, "after", shared),
        patch=_content(given.get("patch", ""), "'patch'", shared),
        edit=Edit(**given["edit"]) if "edit" in given else None,
        says=tuple(given.get("says", ())),
        **{name: given[name] for name in (*_NAMES, *_DEFAULTS)},
    )


def _spell(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def _share(data: bytes, path: str, shared: Shared) -> object:
    """The content as changes to the shared text of the same name, where that is shorter."""
    text = _spell(data)
    if path not in shared or not isinstance(text, str):
        return text
    crlf = is_crlf(text)
    lines = lines_of(text.replace("\r\n", "\n") if crlf else text)
    steps = SequenceMatcher(None, lines_of(shared[path]), lines, False).get_opcodes()
    splices = [[a, b, "".join(lines[c:d])] for tag, a, b, c, d in steps if tag != "equal"]
    derived = {"source": path, "splices": splices} | ({"crlf": True} if crlf else {})
    return min(text, derived, key=lambda form: len(json.dumps(form)))


def _content(value: Any, what: str, shared: Shared) -> bytes:
    try:
        if isinstance(value, str):
            return value.encode()
        if isinstance(value.get("base64"), str):
            return base64.b64decode(value["base64"], validate=True)
        if value["source"] not in shared:
            raise ValueError(f"sources.json has no {value['source']!r}")
        text = _spliced(lines_of(shared[value["source"]]), value["splices"])
        return (text.replace("\n", "\r\n") if value.get("crlf") else text).encode()
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from None


def _spliced(lines: list[str], splices: list[Any]) -> str:
    limit = len(lines)
    for start, end, text in reversed(splices):
        if not start <= end <= limit:
            raise ValueError("splices must be [start, end, text], in order and in range")
        lines[int(start) : int(end)], limit = [text], start
    return "".join(lines)


def _tree(given: dict[str, Any], side: str, shared: Shared) -> Tree:
    tree = {
        path: File(_content(value, f"{path!r} in {side!r}", shared))
        for path, value in given[side].items()
    }
    for kind in _KINDS:
        for path in given.get(kind, {}).get(side, []):
            if path not in tree:
                raise ValueError(f"{kind!r} lists {path!r}, which is not in {side!r}")
            data = tree[path].data
            if kind == "symlink" and (not data or b"\0" in data):
                raise ValueError(f"the symlink {path!r} has no usable target")
            tree[path] = File(data, kind)
    # Laying out a path below a symlink would write wherever the link points.
    leaves = {path.casefold() for path in tree}
    for path in tree:
        if any(path[: slash.start()].casefold() in leaves for slash in re.finditer("/", path)):
            raise ValueError(f"the path {path!r} in {side!r} lies below a file or a symlink")
    derived = [path for path, value in given[side].items() if isinstance(value, dict)]
    if any(len(tree[path].data) > _LARGEST_KEPT for path in derived):
        return _Packed({path: (given[side][path], tree[path].kind) for path in tree}, shared)
    return tree


class _Packed(Mapping[str, File]):
    """Spells a file out each time that it is wanted, so that its many states cost little memory."""

    def __init__(self, files: dict[str, tuple[Any, Any]], shared: Shared) -> None:
        self._files, self._shared = files, shared

    def __getitem__(self, path: str) -> File:
        content, kind = self._files[path]
        return File(_content(content, path, self._shared), kind)

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)
