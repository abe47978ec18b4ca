"""An apply_patch envelope, and what Codex makes of it, to tell its side effects from the edit."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ..text import is_crlf, lines_of
from .retries import Gist

HEADER = re.compile(r"(?m)^([ \t]*\*\*\* ((?:Add|Delete|Update) File|Move to): *)(.*\S)")
_FOLDED = str.maketrans(
    dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")
    | dict.fromkeys(range(0x2018, 0x201C), "'")
    | dict.fromkeys(range(0x201C, 0x2020), '"')
    | dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " ")
)
_PASSES: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.strip().translate(_FOLDED),
)


@dataclass
class Chunk:
    anchor: str = ""
    lines: list[str] = field(default_factory=list)  # each with its sign
    at_end: bool = False

    def side(self, sign: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in (" ", sign)]


@dataclass
class Section:
    kind: str  # Add, Delete or Update
    path: str
    move_to: str = ""
    chunks: list[Chunk] = field(default_factory=list)

    def text(self, sign: str) -> str:
        return "".join(f"{line}\n" for chunk in self.chunks for line in chunk.side(sign))

    @property
    def gist(self) -> Gist:
        return Gist(self.text("-"), self.text("+"))


def parse(patch: str, resolve: Callable[[str], str]) -> list[Section]:
    """Reads a malformed patch too, taking a line without a sign for context."""
    sections: list[Section] = []
    for line in re.split(r"\r?\n", patch.strip()):
        chunks = sections[-1].chunks if sections else []
        is_context = line.startswith(" ") and chunks and sections[-1].kind == "Update"
        if (header := HEADER.match(line)) and not is_context:
            if header[2] != "Move to":
                sections.append(Section(header[2].split()[0], resolve(header[3])))
            elif sections:
                sections[-1].move_to = resolve(header[3])
        elif line.startswith("*** End Patch"):
            break
        elif line.startswith("@@"):
            chunks.append(Chunk(line[3:]))
        elif line.startswith("*** End of File") and chunks:
            chunks[-1].at_end = True
        elif not line.startswith("***") and (line or not (chunks and chunks[-1].at_end)):
            chunks += [Chunk()] * (not chunks)
            chunks[-1].lines.append(line if line[:1] in (" ", "+", "-") else f" {line}")
    return sections


def updated(before: str, chunks: list[Chunk], passes: int = 4) -> tuple[str, str] | None:
    """What was asked for, and what Codex 0.140 writes. None where Codex finds no place."""
    lines = lines_of(before)
    bare = [re.sub(r"\r?\n$", "", line) for line in lines]
    placed, cursor = [], 0
    for chunk in chunks:
        if chunk.anchor:
            if (at := _seek(bare, [chunk.anchor], cursor, False, passes)) is None:
                return None
            cursor = at + 1
        if not chunk.side("-"):
            placed.append((len(bare) - (bare[-1:] == [""]), chunk.lines))
            continue
        at = _seek(bare, chunk.side("-"), cursor, chunk.at_end, passes)
        if at is None and not chunk.side("-")[-1]:
            chunk = _without_last_blank(chunk)
            at = _seek(bare, chunk.side("-"), cursor, chunk.at_end, passes)
        if at is None:
            return None
        placed.append((at, chunk.lines))
        cursor = at + len(chunk.side("-"))

    ending = "\r\n" if is_crlf(before) else "\n"
    asked: list[str] = []
    written: list[str] = []
    done = 0
    for at, signed in sorted(placed, key=lambda place: place[0]):
        asked, written, done = asked + lines[done:at], written + bare[done:at], max(at, done)
        for line in signed:
            if line[0] != "-":
                asked.append(line[1:] + ending if line[0] == "+" else lines[done])
                written.append(line[1:])
            done += line[0] != "+"
    asked, written = asked + lines[done:], written + bare[done:]
    result = "".join(line if line.endswith("\n") else line + ending for line in asked)
    if before and not before.endswith("\n"):
        result = result.removesuffix(ending)
    return result, "\n".join(written if written[-1:] == [""] else [*written, ""])


def differ_by_side_effects(one: str, other: str) -> bool:
    """Only in what a match forgives, or in the blank lines at the end. Releases vary in both."""
    forgive = _PASSES[-1]
    return [*map(forgive, one.rstrip().split("\n"))] == [*map(forgive, other.rstrip().split("\n"))]


def _without_last_blank(chunk: Chunk) -> Chunk:
    """Codex tries again without a last blank line, on each side that ends with one."""
    lines = list(chunk.lines)
    old = max(at for at, line in enumerate(lines) if line[0] != "+")
    new = max((at for at, line in enumerate(lines) if line[0] != "-"), default=None)
    lines[old] = "+" if lines[old] == " " else ""
    if new is not None and not lines[new][1:]:
        lines[new] = "-" if lines[new] == " " else ""
    return Chunk(chunk.anchor, [line for line in lines if line], chunk.at_end)


def _seek(lines: list[str], wanted: list[str], start: int, at_end: bool, passes: int) -> int | None:
    last = len(lines) - len(wanted)
    for key in _PASSES[:passes]:
        keys, sought = [key(line) for line in lines], [key(line) for line in wanted]
        for at in range(max(last, start) if at_end else start, last + 1):
            if keys[at : at + len(sought)] == sought:
                return at
    return None
