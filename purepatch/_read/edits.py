"""Collects a reply's entries, and gives a file to each that names none."""

from __future__ import annotations

import posixpath

from .._errors import PatchError
from .._hunk import DIFF
from .._limits import MAX_FILES, TOO_MANY_FILES
from .._model import EITHER, NAMED, FilePatch, Mention
from .mentions import Line, is_file_like, may_be_a_phrase, mentions_in, weighed


class Edits:
    def __init__(self) -> None:
        self.files: list[FilePatch] = []
        self.last: FilePatch | None = None  # that is sure to be an edit
        self.prose: list[Line] = []  # since that one
        self.wrapped_from = 0  # the index of its first line inside the wrapper that gave a path
        self.opens_batch = False  # for the next entry: a new commit or a new call has begun
        self._passed_over: list[Mention] = []  # names that an edit with its own name came after

    def add(self, file: FilePatch, path: str | None, folder: str) -> None:
        """`path` and `folder` are what the wrappers around the edit say."""
        if len(self.files) > MAX_FILES:
            raise PatchError(TOO_MANY_FILES)
        last = self.last
        is_step = self.opens_batch or (last is not None and last.format != file.format)
        if file.format != "unified":  # only a diff's names have a prefix, and describe one step
            file.opens_batch, file.prefix_depth = True, 0
        elif is_step:
            file.opens_batch = True
        if folder and file.format == "v4a":
            old, new = (
                name and posixpath.join(folder, name) for name in (file.old_path, file.new_path)
            )
            file.old_path, file.new_path = old, new
        elif folder:  # it goes before what is left of the name without its prefix
            file.folder = folder
        if file.may_quote:
            self.files.append(file)
            return
        is_nameless = file.path is None
        if path is not None:
            self._name_from_wrapper(file, path)
        elif is_nameless:
            self._name_from_prose(file)
        elif file.format != "unified" or is_step:
            self._note_names_passed_over()
        if last and not is_step and last is self.files[-1] and _continues(last, file, is_nameless):
            _join(last, file)
        else:
            self.files.append(file)
            self.last = file
        self.prose, self.wrapped_from, self.opens_batch = [], 0, False

    def enter_call(self) -> None:
        """Each call is a step, made on the result of the last."""
        self.opens_batch, self.wrapped_from = True, len(self.prose)

    def drop(self) -> None:
        """Forgets all so far, which has turned out to be a draft."""
        self.files, self.prose, self._passed_over, self.last = [], [], [], None

    def _name_from_wrapper(self, file: FilePatch, path: str) -> None:
        own = [name for name in (file.old_path, file.new_path) if name]
        if not own:
            inside = " ".join(line for line, _ in self.prose[self.wrapped_from :]).split()
            own = inside if len(inside) == 1 and is_file_like(inside[0]) else []
        if own and not any(_is_same_file(name, path) for name in own):
            raise PatchError(f"the call is for {path}, but this edit is for {own[-1]}; correct one")
        if not file.move:
            name_as(file, path)

    def _name_from_prose(self, file: FilePatch) -> None:
        last, creates = self.last, file.creates or file.may_create
        previous = last.path if last else None
        mentions = mentions_in(self.prose, previous, creates)
        if not any(each.weight == NAMED and each.looks_like_file for each in mentions):
            mentions += self._passed_over
        self._passed_over = []
        if creates:
            prose = "\n".join(line for line, _ in self.prose[-20:])
            mentions = [each for each in mentions if not may_be_a_phrase(each.name, prose)]
        path, others = weighed(mentions, previous, lambda each: each.looks_like_file)
        if path is None and len(others) == 1 and others[0].weight == EITHER and creates:
            path = others[0].name
        if last and path == previous and last.format == "unified":  # its name has a prefix
            file.prefix_depth = last.prefix_depth
            file.old_path = None if file.creates else last.old_path or path
            file.new_path = path
        elif path is not None:
            name_as(file, path)
        is_plain = len(mentions) == 1 and (mentions[0].name, mentions[0].weight) == (path, NAMED)
        is_carried = not mentions and not (last and last.mentions)
        if file.hunks and not (file.creates or is_plain or is_carried):
            file.mentions, file.is_unsettled = {file.hunks[0]: mentions}, True
        elif file.hunks and is_plain and last and last.mentions and last.path == path:
            file.mentions = {file.hunks[0]: mentions}

    def _note_names_passed_over(self) -> None:
        """A block after this edit may be for its file, or for the one that was named before it."""
        names = [
            each.name for each in mentions_in(self.prose[-3:], None, False) if each.weight == NAMED
        ]
        if self.last and self.last.path and self.last.format == "search-replace":
            names.append(self.last.path)
        self._passed_over = [
            *(Mention(name, EITHER, False) for name in names),
            *self._passed_over[:3],
        ]


def name_as(file: FilePatch, path: str) -> None:
    file.old_path = None if file.creates else path
    file.new_path = None if file.deletes else path
    file.prefix_depth = 0


def _is_same_file(name: str, path: str) -> bool:
    name, path = (each.removeprefix("./") for each in (name, path))
    plain = name[2:] if name.startswith(("a/", "b/")) else name
    return f"/{path}".endswith((f"/{name}", f"/{plain}")) or name.endswith(f"/{path}")


def _continues(last: FilePatch, file: FilePatch, is_nameless: bool) -> bool:
    if last.path != file.path or last.folder != file.folder or file.creates or file.may_create:
        return False
    if file.format == "unified":
        return is_nameless
    if last.creates or last.may_create or not (last.hunks and file.hunks):
        return False
    return last.hunks[0].kind != DIFF != file.hunks[0].kind


def _join(last: FilePatch, file: FilePatch) -> None:
    last.hunks += file.hunks
    last.is_open_ended = file.is_open_ended
    if file.mentions:
        if not last.mentions:
            last.mentions, last.is_unsettled = {}, True
        last.mentions.update(file.mentions)
