"""Reads V4A: the `*** Begin Patch` envelope, its single-file form, and a bare diff."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._model import NEXT, FilePatch, Hunk
from .._text import line_end
from . import markers
from .body import hunk_of
from .regular import BODY, extend, hunk_from

_BEGIN = re.compile(r"(?m)^([ \t]*)\*\*\* Begin Patch.*\n?")
_END = re.compile(r"\n\*\*\* End Patch|\n[ \t]+\*\*\* End Patch\s*\Z")
_SECTION = re.compile(r"\n\*\*\* (?!End of File|Move to:)(?:(Add|Update|Delete) File:)?(.*)")
_MOVE = re.compile(r"\*\*\* Move to:(.*)\n?")
_CHUNK = re.compile(r"\n(?:@@(.*)|\*\*\* End of File.*)")
_UNPREFIXED = re.compile(r"\n(?![-+ ]|\Z)")
_REGULAR = re.compile(r"(?:\*\*\* Update File: ([^\s`]+)\n|)@@(?: ( *[^-.@\s].*)(?<!@)|)\n" + BODY)
_OPENING = "*** Begin Patch\n"
_CLOSINGS = ("*** End Patch\n", "*** End Patch")


def read(text: str) -> list[FilePatch]:
    return _regular(text) or _general(text)


def _regular(text: str) -> list[FilePatch]:
    """The entries of a bare envelope that holds only regular chunks; otherwise none."""
    files: list[FilePatch] = []
    position = len(_OPENING) if text.startswith(_OPENING + "*** Update") else len(text)
    while found := _REGULAR.match(text, position):
        path, anchor, lead, removed, added, trail = found.groups("")
        if removed == added:
            break
        if path:
            files.append(_entry(FilePatch(path, path, [])))
        hunk, position = hunk_from(lead, removed, added, trail, None, ""), found.end()
        if text.startswith(("-", "+"), position):
            position = extend(hunk, found)
        hunk.pick, hunk.is_plain = NEXT, False
        hunk.anchors = (anchor,) if anchor else ()
        files[-1].hunks.append(hunk)
    return files if text[position : position + 20] in _CLOSINGS else []


def _entry(file: FilePatch) -> FilePatch:
    file.opens_batch, file.prefix_depth = True, 0
    return file


def _general(text: str) -> list[FilePatch]:
    text = markers.unwrapped(text, r"\*\*\* |@@")
    begin = _BEGIN.search(text)
    if begin is None:
        return _without_envelope(text)
    if begin[1] and text.startswith(begin[1] + "***", begin.end()):
        text = re.sub(rf"(?m)^{begin[1]}", "", text)
    files: list[FilePatch] = []
    position = 0
    while begin := _BEGIN.search(text, position):
        markers.refuse_leftovers(text, position, begin.start())
        end = _END.search(text, begin.end() - 1)
        if end is None or text.find("\n*** Begin Patch", begin.end() - 1, end.start()) >= 0:
            why = "the patch is cut off: no '*** End Patch' line closes it"
            raise unreadable(why, text, begin.start())
        folder = re.search(
            r"\bcd +([^\s;]+) *(?:&&|;|\n)\s*apply_?patch\b.*\n\Z", text[position : begin.start()]
        )
        prefix = folder[1].strip("'\"") + "/" if folder else ""
        files += _sections(text, begin.end(), end.start() + 1, prefix)
        position = line_end(text, end.start() + 1)
    markers.refuse_leftovers(text, position, len(text))
    return files


def _without_envelope(text: str) -> list[FilePatch]:
    if text[-1:] != "\n":
        text += "\n"
    first = re.search(rf"(?m)^(?:{markers.V4A}|@@|[-+])", text)
    if first is None:
        return []
    closing = re.compile(r"(?m)^(?:```|\*\*\* End Patch)").search(text, first.start())
    fence = re.compile(r"(?m)^```.*\n").search(text, 0, first.start())
    if fence and not closing:
        raise unreadable("the patch is cut off: its code fence is never closed", text, len(text))
    end = closing.start() if closing else len(text)
    markers.refuse_leftovers(text, line_end(text, end), len(text))
    if first[0].startswith("***"):
        markers.refuse_leftovers(text, 0, first.start())

    def entries(end: int) -> list[FilePatch]:
        if first[0].startswith("***"):
            return _sections(text, first.start(), end, "")
        return [FilePatch(None, None, _chunks(text, fence.end() if fence else 0, end))]

    last_change = max(text.rfind("\n-"), text.rfind("\n+"), 0)
    prose = re.compile(rf"\n\n(?={markers.PROSE})").search(text, last_change)
    if closing or not prose or re.compile(r"\n(?:\*\*\*|@@)").search(text, prose.start()):
        return entries(end)
    files = entries(prose.start() + 1)
    if files and files[-1].hunks and not files[-1].creates:  # the file says whether it is context
        files[-1].hunks[-1].longer = entries(end)[-1].hunks[-1]
    return files


def _sections(text: str, start: int, end: int, prefix: str) -> list[FilePatch]:
    part = "\n" + text[start:end]
    headers = list(_SECTION.finditer(part))
    stops = [start + header.start() for header in headers] + [end]
    if text[start : stops[0]].strip():
        why = "expected '*** Add File: ', '*** Update File: ' or '*** Delete File: ' here"
        raise unreadable(why, text, start)
    files = []
    for header, stop in zip(headers, stops[1:], strict=True):
        at, body = start + header.start(), start + header.end()
        name = _undecorated(header[2])
        if not name or (not header[1] and re.match(r"[A-Z]\w*(?: \w+)?:|\w+ Patch$", name)):
            raise unreadable("this is not a header that the format has", text, at)
        file = _section(header[1], prefix + name, text, body, stop, prefix)
        if not (file.hunks or file.creates or file.deletes or file.move):
            raise unreadable("this section has no chunk", text, at)
        files.append(_entry(file))
    return files


def _undecorated(name: str) -> str:
    return name.strip().removesuffix(" ***").strip("`")


def _section(
    verb: str | None, path: str, text: str, start: int, end: int, prefix: str
) -> FilePatch:
    if verb == "Delete":
        if text[start:end].strip():
            raise unreadable("'*** Delete File' takes no lines after it", text, start)
        file = FilePatch(path, None, [])
        file.deletes = file.deletes_unseen = True
    elif verb == "Add":
        file = FilePatch(None, path, [new_file(text, start, end)])
        file.creates = True
    elif move := _MOVE.match(text, start, end):
        file = FilePatch(path, prefix + _undecorated(move[1]), _chunks(text, move.end(), end))
        file.move = "rename"
    else:
        file = FilePatch(path, path, _chunks(text, start, end))
    return file


def bare_diff(text: str, start: int, end: int, creates: bool) -> list[Hunk]:
    """The hunks of a diff whose path and operation are given apart from it."""
    return [new_file(text, start, end)] if creates else _chunks(text, start, end)


def new_file(text: str, start: int, end: int) -> Hunk:
    """The content of a file to create, from its `+` lines."""
    if text.startswith("@@", start):
        start = line_end(text, start)
    body = re.sub(r"\n\*\*\* End of File\s*\Z", "", "\n" + text[start:end]).rstrip("\n")
    if stray := re.search(r"\n[^+\n]", body):
        raise unreadable("each line of a new file must start with '+'", text, start + stray.start())
    return Hunk.block("", body.replace("\n+", "\n")[1:] + "\n" if body else "")


def _chunks(text: str, start: int, end: int) -> list[Hunk]:
    hunks: list[Hunk] = []
    anchors: tuple[str, ...] = ()
    numbers: re.Match[str] | None = None  # a model may give a unified diff's headers too
    if names := re.compile(r"--- .*\n\+\+\+ .*\n(?=@@)").match(text, start, end):
        start = names.end()
    part = "\n" + text[start:end]
    position = 0
    for found in [*_CHUNK.finditer(part), None]:
        body = part[position : found.start() if found else None].rstrip("\n")
        closes_file = found is not None and found[1] is None
        if body:
            # A line with no prefix is context, so the chunk is refused unless the file has it.
            hunk = hunk_of(
                _UNPREFIXED.sub("\n ", re.sub(r"\n\\ No newline.*", "", body))[1:] + "\n", None, ""
            )
            hunk.pick, hunk.anchors, hunk.at_end = (
                NEXT,
                () if closes_file and not hunk.old else anchors,
                closes_file,
            )
            if numbers and not anchors and (hunk.old or numbers[2] == ",0"):
                hunk.start = max(int(numbers[1]) - bool(hunk.old), 0)
            hunks.append(hunk)
            anchors = ()
        elif found is None and (anchors or (position and not hunks)):
            raise unreadable("this chunk has no lines", text, start + position)
        if found is not None:
            position = found.end()
            numbers = re.match(r" ?-(\d{1,18})(,\d+)? \+\d", found[1] or "")
            anchor = re.sub(r"^ ?-\d[\d,]* \+\d[\d,]* @@| @@$", "", found[1] or "").removeprefix(
                " "
            )
            if anchor.strip(" .@"):
                anchors += (anchor,)
    return hunks
