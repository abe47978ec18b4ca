"""Follows a call of apply_patch, from its envelope to what became of the files."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from ..text import is_crlf
from . import hunks, v4a
from .calls import Call, Cause, LeftOut, Texts
from .files import absolute
from .records import Record, mapping, text
from .retries import Gist
from .session import Session


@dataclass
class Patch:
    call: Call
    sections: list[v4a.Section]
    directory: str
    succeeded: bool = False


def read(session: Session, key: str, patch: str, directory: str) -> Patch:
    sections = v4a.parse(patch, lambda path: absolute(path, directory))
    paths = [path for s in sections for path in (s.path, s.move_to) if path]
    names = {path: session.files.relative(path, directory) for path in paths}
    relative = v4a.HEADER.sub(lambda h: h[1] + names.get(absolute(h[3], directory), h[3]), patch)
    return Patch(Call(key, "v4a", relative, names, session.model), sections, directory)


def reject(session: Session, patch: Patch, found_no_place: bool) -> None:
    def fits(files: Texts) -> bool:
        updates = [section for section in patch.sections if section.kind == "Update"]
        return not found_no_place or any(
            v4a.updated(files[section.path], section.chunks) is None for section in updates
        )

    if not patch.sections:
        raise LeftOut(Cause.MALFORMED)
    needs = [section.path for section in patch.sections if section.kind != "Add"]
    session.rejected(patch.call, _gists(patch), needs, fits)


def accept(session: Session, patch: Patch, changes: Record) -> None:
    repeated: dict[str, list[v4a.Section]] = {}
    for path in patch.call.names:
        sections = [section for section in patch.sections if section.path == path]
        if len(sections) > 1 and [section.kind for section in sections] != ["Delete", "Add"]:
            if any(section.kind != "Update" or section.move_to for section in sections):
                raise LeftOut(Cause.TWO_SECTIONS)
            repeated[path] = sections
    logged = {absolute(path, patch.directory): mapping(c) for path, c in changes.items()}
    before: Texts = {}
    after: Texts = {}
    on_disk: Texts = {}
    failures: dict[str, Cause] = {}
    for section in patch.sections:
        path, target = section.path, section.move_to or section.path
        change = logged.get(path, {})
        kind = section.kind.lower()
        change = mapping(change.get(kind, change if change.get("type", kind) == kind else {}))
        content = change.get("content")
        if section.kind == "Add" or target != path:
            if (overwritten := session.files.overwritten(target)) is not None:
                before[target] = overwritten
        try:
            if section.kind == "Add":
                added = content if isinstance(content, str) else section.text("+")
                after[path] = on_disk[path] = added
            elif section.kind == "Delete" and isinstance(content, str):
                before[path] = content
            else:
                before[path] = session.files.text(path)
            diff = change.get("unified_diff")
            if path in repeated:
                after[path] = _updated_in_turn(before[path], repeated[path], text(diff))
            elif section.kind == "Update":
                after[target], on_disk[target] = _updated(before[path], section, diff)
        except LeftOut as left:
            failures |= dict.fromkeys((path, target), left.cause)
    if not failures:
        session.accepted(patch.call, _gists(patch), before, after, on_disk)
    for path in patch.call.names if failures else ():
        if path not in failures:  # the other files can still be followed
            session.write(path, on_disk.get(path))
    if failures:
        session.leave_out(patch.call.key, next(iter(failures.values())))
    for path in repeated:  # the log does not say which of the sections reached the disk
        failures.setdefault(path, Cause.UNFOLLOWED)
    for path, cause in failures.items():
        session.fail_to_follow(path, cause)
    for section in patch.sections:
        if section.kind == "Add":
            session.create(section.path, on_disk[section.path])


def _gists(patch: Patch) -> dict[str, Gist]:
    gists: dict[str, Gist] = {}
    for section in patch.sections:
        for path in filter(None, (section.path, section.move_to)):
            so_far, gist = gists.get(path, Gist("", "")), section.gist
            gists[path] = Gist(so_far.old + gist.old, so_far.new + gist.new)
    return gists


def _updated_in_turn(before: str, sections: list[v4a.Section], diff: str) -> str:
    """Codex logs only the last section for a file, but all were asked for."""
    states = [before]
    for section in sections:
        if not (both := v4a.updated(states[-1], section.chunks)):
            raise LeftOut(Cause.TWO_SECTIONS)
        states.append(both[0])
    if all(hunks.applied(state, hunks.parse(diff)) is None for state in states[:-1]):
        raise LeftOut(Cause.DIFFERS)
    return states[-1]


def _updated(before: str, section: v4a.Section, diff: object) -> tuple[str, str]:
    """The result less Codex's side effects, and with them."""
    if not isinstance(diff, str):
        # No change was logged, so nothing checks the file: only exact matches are trusted.
        both = v4a.updated(before, section.chunks, passes=1)
        if both is None or is_crlf(before):
            raise LeftOut(Cause.DIFFERS)
        return both
    logged = hunks.parse(diff)
    written = hunks.applied(before, logged)
    if written is None:
        raise LeftOut(Cause.DIFFERS)
    both = v4a.updated(before, section.chunks)
    if both and v4a.differ_by_side_effects(both[0], written):
        return both[0], written
    # This release places chunks by other rules. Its result stands if it has no side effect.
    made = Counter(line for _, lines in logged for line in lines if line[:1] in ("+", "-"))
    if not made or made - Counter(line for chunk in section.chunks for line in chunk.lines):
        raise LeftOut(Cause.DIFFERS)
    return written, written
