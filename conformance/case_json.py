"""A case as a line of JSON, and back. docs/corpus.md describes the fields."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from difflib import SequenceMatcher
from typing import Any, TypeVar, get_args

from .case import Basis, Case, Edit, File, Format, Tree

Shared = Mapping[str, str]  # texts that many cases start from, by name
T = TypeVar("T")

_NAME = re.compile(r"[A-Za-z0-9_][\w.+-]{0,199}", re.ASCII)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_DEFAULTS = {"may_refuse": False, "reverse": False, "fuzz": 2, "about": ""}
_KINDS = ("executable", "symlink")
_FIELDS = {"id", "family", "format", "basis", "before", "after", "patch", "edit"}


def encode(case: Case, shared: Shared) -> str:
    record: dict[str, Any] = {
        name: getattr(case, name) for name in ("id", "family", "format", "basis")
    }
    record |= {n: getattr(case, n) for n, usual in _DEFAULTS.items() if getattr(case, n) != usual}
    record |= {"edit": asdict(case.edit)} if case.edit else {"patch": _spell(case.patch)}
    trees = {"before": case.before, "after": case.after}
    for side, tree in trees.items():
        record[side] = tree and {
            path: _share(file.data, path, shared) for path, file in sorted(tree.items())
        }
    for kind in _KINDS:
        paths = {
            side: sorted(path for path, file in (tree or {}).items() if file.kind == kind)
            for side, tree in trees.items()
        }
        if any(paths.values()):
            record[kind] = paths
    return json.dumps(record, separators=(",", ":"))


def decode(record: object, family: str, shared: Shared) -> Case:
    """`family` is for a record that names none. A ValueError says what is broken."""
    given = _typed(record, dict, "a case")
    if unknown := given.keys() - {*_FIELDS, *_DEFAULTS, *_KINDS}:
        raise ValueError(f"unknown field {min(unknown)!r}")
    if missing := {"id", "format", "before", "after"} - given.keys():
        raise ValueError(f"{min(missing)!r} is missing")
    given = {"family": family, "basis": "intent", **_DEFAULTS, **given}
    for name in ("id", "family"):
        if not _NAME.fullmatch(_typed(given[name], str, repr(name))):
            raise ValueError(f"{name!r} must be letters, digits and _.+-, not {given[name]!r}")
    for name, choices in (("format", get_args(Format)), ("basis", get_args(Basis))):
        if given[name] not in choices:
            raise ValueError(f"{name!r} must be one of {', '.join(choices)}, not {given[name]!r}")
    for name, usual in _DEFAULTS.items():
        _typed(given[name], type(usual), repr(name))
    if given["fuzz"] < 0:
        raise ValueError("'fuzz' must not be negative")
    takes, other = ("edit", "patch") if given["format"] == "str-replace" else ("patch", "edit")
    if takes not in given or other in given:
        raise ValueError(f"a {given['format']} case has {takes!r} and no {other!r}")
    return Case(
        before=_tree(given, "before", shared),
        after=None if given["after"] is None else _tree(given, "after", shared),
        patch=_content(given.get("patch", ""), "'patch'", shared),
        edit=_edit(given["edit"]) if takes == "edit" else None,
        **{name: given[name] for name in ("id", "family", "format", "basis", *_DEFAULTS)},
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
    crlf = 0 < text.count("\n") == text.count("\r\n")
    lines = _LINE.findall(text.replace("\r\n", "\n") if crlf else text)
    steps = SequenceMatcher(None, _LINE.findall(shared[path]), lines, False).get_opcodes()
    splices = [[a, b, "".join(lines[c:d])] for tag, a, b, c, d in steps if tag != "equal"]
    derived = {"source": path, "splices": splices} | ({"crlf": True} if crlf else {})
    return min(text, derived, key=lambda form: len(json.dumps(form)))


def _typed(value: object, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise ValueError(f"{what} must be of type {kind.__name__}, not {json.dumps(value):.40}")
    return value


def _content(value: object, what: str, shared: Shared) -> bytes:
    try:
        match value:
            case str():
                return value.encode()
            case {"base64": str(digits)}:
                return base64.b64decode(digits, validate=True)
            case {"source": str(name), "splices": list(splices), **rest}:
                if name not in shared:
                    raise ValueError(f"sources.json has no {name!r}")
                text = _spliced(_LINE.findall(shared[name]), splices)
                return (text.replace("\n", "\r\n") if rest.get("crlf") else text).encode()
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from None
    raise ValueError(f"{what} must be a string, or an object with 'base64' or 'source'")


def _spliced(lines: list[str], splices: list[object]) -> str:
    limit = len(lines)
    for splice in reversed(splices):
        match splice:
            case [int(start), int(end), str(text)] if 0 <= start <= end <= limit:
                lines[start:end], limit = [text], start
            case _:
                raise ValueError("splices must be [start, end, text], in order and in range")
    return "".join(lines)


def _path(path: str) -> str:
    if "\0" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValueError(f"the path {path!r} must be relative and stay inside the tree")
    return path


def _tree(given: dict[str, Any], side: str, shared: Shared) -> Tree:
    tree = {
        _path(path): File(_content(value, f"{path!r} in {side!r}", shared))
        for path, value in _typed(given[side], dict, repr(side)).items()
    }
    for kind in ("executable", "symlink"):
        listed = _typed(given.get(kind, {}), dict, repr(kind)).get(side, [])
        for path in _typed(listed, list, f"{side!r} in {kind!r}"):
            if _typed(path, str, f"a path in {kind!r}") not in tree:
                raise ValueError(f"{kind!r} lists {path!r}, which is not in {side!r}")
            data = tree[path].data
            if kind == "symlink" and (not data or b"\0" in data):
                raise ValueError(f"the symlink {path!r} has no usable target")
            tree[path] = File(data, "symlink" if kind == "symlink" else "executable")
    # Laying out a path below a symlink would write wherever the link points.
    leaves = {path.casefold() for path in tree}
    for path in tree:
        if any(path[: slash.start()].casefold() in leaves for slash in re.finditer("/", path)):
            raise ValueError(f"the path {path!r} in {side!r} lies below a file or a symlink")
    return tree


def _edit(value: object) -> Edit:
    match value:
        case {"path": str(path), "old": str(old), "new": str(new), **rest} if set(rest) <= {"all"}:
            return Edit(_path(path), old, new, _typed(rest.get("all", False), bool, "'all'"))
    raise ValueError("'edit' must have the strings 'path', 'old' and 'new', and at most 'all'")
