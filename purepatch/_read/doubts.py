"""What a reply leaves open, for the tree to settle; and what readers do to a `FilePatch`."""

from __future__ import annotations

from .._hunk import DIFF, LITERAL, Hunk
from .._model import NO_PREFIX, FilePatch

Prose = list[tuple[str, bool]]  # runs of lines, each with whether a fence quotes it

# How sure it is that a file's whole content is there to be written.
SURE = "sure"  # a call says so
NAMED = "named"  # it is a fence under a file's name, and may only quote the file
WORD = "word"  # the same, under a word that is a name only if the tree has it
NEAR = "near"  # the prose near the fence names files, so it is never written, but may be meant


class Doubt:
    """An edit, with the `guess` that holds if the tree says nothing against it."""

    prose: Prose | None = None  # since the last edit, if that has to say which file is meant
    continues = False  # no new call or commit has begun since the last edit
    folder = ""  # that a `cd` in an earlier quotation went to
    never_replaces = False  # it may create its file, but not replace one that has content
    sureness = ""  # if it is a file's whole content
    names: tuple[str, ...] = ()  # of the files that are NEAR
    is_introduced = False  # by a sentence that names just one

    def __init__(self, guess: FilePatch, **facts: object) -> None:
        self.guess = guess
        self.__dict__.update(facts)


Entry = FilePatch | Doubt


def guess_of(entry: Entry) -> FilePatch:
    return entry.guess if isinstance(entry, Doubt) else entry


def may_quote(entry: Entry) -> bool:
    """Whether it is a fence that may only show a file, and be no edit."""
    return isinstance(entry, Doubt) and entry.sureness in (NAMED, WORD, NEAR)


def whole_file(path: str | None, content: str, sureness: str, **facts: object) -> Doubt:
    return Doubt(creation(path, content, "whole-file"), sureness=sureness, **facts)


def creation(path: str | None, content: str, format: str) -> FilePatch:
    file = FilePatch.step(None, path, [Hunk.block("", content)], format)
    file.creates = True
    return file


def name_as(file: FilePatch, path: str) -> None:
    file.old_path = None if file.creates else path
    file.new_path = None if file.deletes else path
    file.naming = NO_PREFIX


def name_like(file: FilePatch, last: FilePatch) -> None:
    """Gives it the last edit's file, whose name may have a diff's prefix."""
    old = last.path if last.move or last.creates or last.deletes else last.old_path
    file.old_path, file.new_path = None if file.creates else old, last.path
    file.naming = last.naming


def joins(last: FilePatch, file: FilePatch, continues: bool) -> bool:
    """Adds the hunks of `file` to `last`, if they are more of the same edit."""
    if (last.path, last.folder, last.format) != (file.path, file.folder, file.format):
        return False
    if last.creates or file.creates or file.refusal or not (last.hunks and file.hunks):
        return False
    kind = last.hunks[0].kind
    if kind != file.hunks[0].kind or not (continues or kind == LITERAL):
        return False
    if kind == DIFF and file.format != "unified":  # each V4A section starts again from the top
        return False
    last.hunks += file.hunks
    last.repairs += file.repairs
    return True


def is_repeat(earlier: FilePatch, file: FilePatch) -> bool:
    """Whether `file` has the very hunks of `earlier`, as when a summary shows an edit again."""
    if not file.hunks or len(file.hunks) != len(earlier.hunks) or file.move or file.deletes:
        return False
    facts = [(each.format, each.folder, each.old_path, each.new_path) for each in (earlier, file)]
    pairs = zip(earlier.hunks, file.hunks, strict=True)
    return facts[0] == facts[1] and all((a.old, a.new) == (b.old, b.new) for a, b in pairs)
