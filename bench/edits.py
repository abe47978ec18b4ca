"""Real source text, seeded edits to it, and those edits written out in each format.

An edit knows its own place, so the intended result never comes from a patcher.
"""

from __future__ import annotations

import json
import re
import sysconfig
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

CONTEXT = 3
PATH = "module.py"
_NOT_LIBRARY_CODE = re.compile(r"(^|/)(site-packages|tests?|idle_test|encodings|pydoc_data)/")
_ODD_CHARACTER = re.compile(rb"[^\t\n -~]")
_MARKER = re.compile(r"\s*(<{4}|={4}|>{4}|-{4}|```|\.\.\.$)")
_DEFINITION = re.compile(r"\s*(def|class) ")
_WORD = re.compile(r"[A-Za-z_]\w+")


@dataclass(frozen=True)
class Edit:
    start: int  # index of its first line of context
    body: tuple[str, ...]  # lines that start with " ", "-" or "+"

    @property
    def old(self) -> list[str]:
        return [line[1:] for line in self.body if line[0] != "+"]

    @property
    def new(self) -> list[str]:
        return [line[1:] for line in self.body if line[0] != "-"]

    @property
    def end(self) -> int:
        return self.start + len(self.old)


@cache
def library() -> list[str]:
    """The lines of the running Python's library.

    Only its plain ASCII files: one wide character would change the size of a whole `str`, and
    some peers end a line at a form feed.
    """
    root = Path(sysconfig.get_path("stdlib"))
    lines: list[str] = []
    for entry in sorted(root.iterdir()):
        if _NOT_LIBRARY_CODE.search(f"{entry.name}/"):
            continue
        for path in [entry] if entry.suffix == ".py" else sorted(entry.rglob("*.py")):
            if not _NOT_LIBRARY_CODE.search(path.relative_to(root).as_posix()):
                data = path.read_bytes()
                if data.endswith(b"\n") and not _ODD_CHARACTER.search(data):
                    lines += data.decode().splitlines(keepends=True)
    return lines


def excerpt(rng: Random, count: int) -> list[str]:
    """Consecutive lines of the library, which repeats if it is too short."""
    lines = library()
    if count >= len(lines):
        return (lines * (count // len(lines) + 1))[:count]
    start = rng.randrange(len(lines) - count)
    return lines[start : start + count]


def choose(rng: Random, lines: list[str], count: int, *suits: Callable[[Edit], bool]) -> list[Edit]:
    """`count` edits that suit every condition and do not touch each other, in file order."""
    taken = bytearray(len(lines))
    edits: list[Edit] = []
    for _ in range(2000 * count):
        edit = _draw(rng, lines, rng.randrange(len(lines) - 24))
        free = not any(taken[max(edit.start - 1, 0) : edit.end + 1])
        if free and edit.old != edit.new and all(suit(edit) for suit in suits):
            taken[edit.start : edit.end] = b"\1" * len(edit.old)
            edits.append(edit)
            if len(edits) == count:
                return sorted(edits, key=lambda edit: edit.start)
    raise ValueError(f"these {len(lines)} lines have no room for {count} such edits")


def has_one_place(lines: list[str]) -> Callable[[Edit], bool]:
    """A condition: the edit matches once, whitespace aside, and no line looks like a marker.

    Nor does it add an ellipsis: in place of code, that reads as a placeholder and is refused.
    """
    bare = [line.strip() for line in lines]
    places = defaultdict(list)
    for index, line in enumerate(bare):
        places[line].append(index)

    def suits(edit: Edit) -> bool:
        old = bare[edit.start : edit.end]
        rarest = min(range(len(old)), key=lambda index: len(places[old[index]]))
        starts = (place - rarest for place in places[old[rarest]])
        once = sum(bare[start : start + len(old)] == old for start in starts) == 1
        elides = any(line[0] == "+" and "..." in line for line in edit.body)
        return once and not elides and not any(_MARKER.match(line[1:]) for line in edit.body)

    return suits


def removes_code(edit: Edit) -> bool:
    return any(line[0] == "-" and _WORD.search(line) for line in edit.body)


def is_indented(edit: Edit) -> bool:
    return all(line[1:] == "\n" or line.startswith("    ", 1) for line in edit.body)


def keeps_depths(edit: Edit) -> bool:
    """Lines that are pasted in from elsewhere leave no reader sure how deep they belong."""
    return [*map(_depth, edit.old)] == [*map(_depth, edit.new)] and '"""' not in "".join(edit.new)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def stale(edit: Edit) -> Edit:
    """The edit of someone who misremembers one word of a line to be removed."""
    body = list(edit.body)
    index = next(n for n, line in enumerate(body) if line[0] == "-" and _WORD.search(line))
    body[index] = _WORD.sub(r"former_\g<0>", body[index], count=1)
    return replace(edit, body=tuple(body))


def dedented(edit: Edit) -> Edit:
    lines = textwrap.dedent("".join(line[1:] for line in edit.body)).splitlines(keepends=True)
    return replace(edit, body=tuple(a[0] + b for a, b in zip(edit.body, lines, strict=True)))


def edited(lines: list[str], edits: Sequence[Edit]) -> str:
    result: list[str] = []
    done = 0
    for edit in edits:
        result += lines[done : edit.start] + edit.new
        done = edit.end
    return "".join(result + lines[done:])


def unified(lines: list[str], edits: Sequence[Edit], path: str = PATH) -> str:
    """As `git diff` writes it, with a heading after each `@@`."""
    out = [f"diff --git a/{path} b/{path}\nindex 3f2a1c9..8be04d7 100644\n"]
    out.append(f"--- a/{path}\n+++ b/{path}\n")
    growth, heading, done = 0, "", 0
    for edit in edits:
        above = (line for line in reversed(lines[done : edit.start]) if _WORD.match(line))
        heading = next((f" {line[:80].rstrip()}" for line in above), heading)
        line, old, new = edit.start + 1, len(edit.old), len(edit.new)
        out += f"@@ -{line},{old} +{line + growth},{new} @@{heading}\n", *edit.body
        growth, done = growth + new - old, edit.start
    return "".join(out)


def search_replace(lines: list[str], edits: Sequence[Edit]) -> str:
    return "\n".join(
        "".join(
            [f"{PATH}\n<<<<<<< SEARCH\n", *edit.old, "=======\n", *edit.new, ">>>>>>> REPLACE\n"]
        )
        for edit in edits
    )


def v4a(lines: list[str], edits: Sequence[Edit]) -> str:
    """A chunk is anchored at the definition around it, if that starts after the chunk before."""
    out = [f"*** Begin Patch\n*** Update File: {PATH}\n"]
    done = 0
    for edit in edits:
        above = filter(_DEFINITION.match, _openers(lines[done : edit.start], edit.old))
        out += next((f"@@ {line}" for line in above), "@@\n"), *edit.body
        done = edit.end
    return "".join(out) + "*** End Patch\n"


def _openers(above: list[str], inner: list[str]) -> Iterator[str]:
    """The lines that are indented less than all those after them, from the nearest outward."""
    depth = min(_depth(line) for line in inner if line.strip())
    for line in reversed(above):
        if line.strip() and _depth(line) < depth:
            depth = _depth(line)
            yield line


def str_replace(lines: list[str], edits: Sequence[Edit]) -> str:
    (edit,) = edits
    return json.dumps({"path": PATH, "old_str": "".join(edit.old), "new_str": "".join(edit.new)})


def whole_file(lines: list[str], edits: Sequence[Edit]) -> str:
    return f"{PATH}\n````python\n{edited(lines, edits)}````\n"


FORMATS: dict[str, Callable[[list[str], Sequence[Edit]], str]] = {
    "unified": unified,
    "search-replace": search_replace,
    "v4a": v4a,
    "str-replace": str_replace,
    "whole-file": whole_file,
}


def _draw(rng: Random, lines: list[str], start: int) -> Edit:
    """One change, or for a fifth of the edits two that lie close enough to share a hunk."""
    body: list[str] = []
    at = start
    for kept in [CONTEXT, rng.randint(1, 4)] if rng.random() < 0.2 else [CONTEXT]:
        body += [" " + line for line in lines[at : at + kept]]
        at += kept
        removed, added = _change(rng, lines, at)
        body += ["-" + line for line in lines[at : at + removed]] + ["+" + line for line in added]
        at += removed
    return Edit(start, (*body, *(" " + line for line in lines[at : at + CONTEXT])))


def _change(rng: Random, lines: list[str], at: int) -> tuple[int, list[str]]:
    """How many lines go, and which come."""
    (shape,) = rng.choices(["reword", "insert", "delete", "rewrite"], [40, 25, 10, 25])
    if shape == "reword" and (words := list(_WORD.finditer(lines[at]))):
        cut = rng.choice(words).end()
        return 1, [lines[at][:cut] + rng.choice(["_new", "s", "2"]) + lines[at][cut:]]
    if shape == "delete":
        return rng.randint(1, 5), []
    indent = " " * (len(lines[at]) - len(lines[at].lstrip(" ")))
    code = textwrap.indent(textwrap.dedent("".join(excerpt(rng, rng.randint(1, 8)))), indent)
    return rng.randint(2, 6) if shape == "rewrite" else 0, code.splitlines(keepends=True)
