"""Settles what a reply leaves to the tree: the file of a block, and whether a fence is an edit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from .._errors import PatchError
from .._hunk import Hunk
from .._model import EITHER, LIKELY, NAMED, PASSING, FilePatch, Mention
from .._options import Options
from .._read.mentions import is_file_like, weighed
from .._read.search_replace import as_creation
from .._read.whole_file import IN_BACKTICKS, finished, is_quotation, is_shortened
from .._splice import splice

_NOT_PLAIN = "put the file's name alone on the line above it"
_MOST_COMPARED, _MOST_SEARCHED = 100, 20_000
_NOT_ABOVE = "if the fence near this name is the file, put the name alone on the line above it"
_ONLY_QUOTES = "no edit found: the fence only quotes the file"
_SHORTER = "the fence may quote the file or make it shorter; for that, use <write_to_file>"
_NO_QUOTATION = (
    "the fence under its name is neither a quotation of it nor the edits' result; "
    "send the change as an edit, since replacing the whole file needs overwrite"
)


class Preview:
    """The files' texts, before and after the entries so far. It reads only what it is asked for."""

    def __init__(self, draft: Any, files: Sequence[FilePatch], options: Options) -> None:
        self.draft, self.options = draft, options
        self.among = [file for file in files if not file.may_quote]
        self.waiting: list[FilePatch] = []
        self.entries: dict[str, list[FilePatch]] = {}
        self._texts: dict[str, tuple[int, str | None]] = {}  # after so many of its entries
        self._by_last_word: dict[str, list[str]] | None = None
        self.is_searched_whole = False

    def add(self, file: FilePatch) -> None:
        self.waiting.append(file)

    def path(self, file: FilePatch) -> str | None:
        path: str | None = self.draft.path_of(file, self.among)
        return path

    def edited(self) -> dict[str, list[FilePatch]]:
        for file in self.waiting:
            if path := self.path(file):
                self.entries.setdefault(path, []).append(file)
        self.waiting = []
        return self.entries

    def before(self, path: str | None) -> str | None:
        with suppress(PatchError):
            if path and self.draft.is_file(path):
                return str(self.draft.text(path))
        return None

    def exists(self, path: str | None) -> bool:
        return path is not None and (self.draft.is_file(path) or path in self.edited())

    def ending_in(self, name: str) -> list[str]:
        """The files that prose may mean by a name without its folder, or without its first word."""
        if self._by_last_word is None:
            every, self._by_last_word = self.draft.paths(), {}
            paths = None if every is None else list(islice(every, _MOST_SEARCHED))
            self.is_searched_whole = paths is not None and len(paths) < _MOST_SEARCHED
            for path in paths or ():
                self._by_last_word.setdefault(_last_word(path), []).append(path)
        known = dict.fromkeys([*self.edited(), *self._by_last_word.get(_last_word(name), ())])
        return [path for path in known if path.endswith((f"/{name}", f" {name}"))]

    def after(self, path: str | None) -> str | None:
        if path is None:
            return None
        entries = self.edited().get(path, [])
        count, text = self._texts.get(path) or (0, self.before(path))
        for file in entries[count:] if not self.options.reverse else ():
            text = None if file.deletes else self.made("" if file.creates else text or "", file)[0]
        self._texts[path] = len(entries), text
        return text

    def made(self, text: str, file: FilePatch) -> tuple[str, bool]:
        """The text with the entry's hunks, and whether they all fit."""
        hunks = file.reversed().hunks if self.options.reverse else file.hunks
        result = splice(text, hunks, "careful", self.options.max_fuzz)
        return result.text, not result.failed


def _last_word(path: str) -> str:
    return path.rpartition("/")[2].rpartition(" ")[2]


def settled(files: Sequence[FilePatch], draft: Any, options: Options) -> list[FilePatch]:
    preview = Preview(draft, files, options)
    named: list[FilePatch] = []
    previous = None
    for file in files:
        if file.may_quote:
            named.append(file)
            continue
        named += _by_file(file, previous, preview)
        previous = named[-1]
    are_whole = all(file.format == "whole-file" for file in named)
    kept = []
    for file in named:
        if file.format != "whole-file":
            kept.append(file)
        elif whole := _whole(file, preview, are_whole):
            kept.append(whole)
    return kept or [files[0].but(unsupported=_ONLY_QUOTES)]


def _by_file(file: FilePatch, previous: FilePatch | None, preview: Preview) -> list[FilePatch]:
    """The entry, cut wherever the prose between its hunks turns out to name another file."""
    if not (file.mentions or file.may_create):
        preview.add(file)
        return [file]
    mentions = file.mentions or {}
    runs: list[list[Hunk]] = []
    for hunk in file.hunks:
        if hunk in mentions or not runs:
            runs.append([])
        runs[-1].append(hunk)
    parts: list[FilePatch] = []
    for hunks in filter(None, runs):
        part = file.but(hunks=hunks, mentions=None)
        if file.may_create and not preview.after(preview.path(part)):
            part = as_creation(part)
        elif hunks[0] in mentions:
            part = _named(part, mentions[hunks[0]], parts[-1] if parts else previous, preview)
        preview.add(part.but(hunks=list(part.hunks)))
        if parts and (parts[-1].path, parts[-1].unsupported) == (part.path, part.unsupported):
            parts[-1].hunks += part.hunks
        else:
            parts.append(part)
    return parts


def _named(
    file: FilePatch, mentions: list[Mention], previous: FilePatch | None, preview: Preview
) -> FilePatch:
    last = previous.path if previous else None
    if last is None and all(each.name != file.path for each in mentions):
        last = file.path  # the caller gave it
    plain = FilePatch(None, None, file.hunks)
    plain.format, plain.opens_batch, plain.folder = file.format, True, file.folder

    def as_for(name: str | None) -> FilePatch:
        if previous and name == last and previous.prefix_depth != 0:
            old = name if previous.move or previous.creates else previous.old_path
            return plain.but(old_path=old, new_path=name, prefix_depth=previous.prefix_depth)
        return plain.but(old_path=name, new_path=name, prefix_depth=0)

    def exists(mention: Mention) -> bool:
        return mention.name == last or preview.exists(preview.path(as_for(mention.name)))

    name, others = weighed(mentions, last, exists)
    if (
        name
        and name == last
        and all(each.name != last or each.weight < LIKELY for each in mentions)
    ):
        for each in mentions:  # the name is only carried over, so nothing since may be another
            if _may_be_short(each) and not exists(each):
                paths = preview.ending_in(each.name)
                if each.looks_like_file and not (paths or preview.is_searched_whole):
                    why = f"the edit may be for {each.name}, in some folder; {_NOT_PLAIN}"
                    return as_for(name).but(unsupported=why)
                others += (Mention(path, PASSING, True) for path in paths[:_MOST_COMPARED])
    if not others:
        return file if name == file.path else as_for(name)
    fitting = {}
    for each in ([Mention(name, EITHER, True)] if name else []) + others:
        path = preview.path(as_for(each.name))
        if path not in fitting and preview.made(preview.after(path) or "", plain)[1]:
            fitting[path] = each
    if len(fitting) > 1:
        names = " and ".join(map(str, fitting))
        return as_for(name or others[0].name).but(
            unsupported=f"the edit fits {names}; {_NOT_PLAIN}"
        )
    for each in fitting.values():
        if name is None or each.weight > PASSING:
            name = each.name
    if name is None and len(others) == 1:  # the refusal then says why it does not fit
        name = others[0].name
    return file if name == file.path else as_for(name)


def _may_be_short(mention: Mention) -> bool:
    """Whether a name is worth a search of the tree. Most words of a sentence are not."""
    if mention.looks_like_file or mention.weight == NAMED:
        return " " not in mention.name and (mention.looks_like_file or mention.name.islower())
    return re.fullmatch(r"(?!self\.|this\.)[\w/-]{2,}\.[a-z]\w*", mention.name) is not None


def _may_be_new(file: FilePatch, preview: Preview, are_whole: bool) -> bool:
    """Whether a fence would be taken for a file to write, if its nearby name stood over it."""
    name, content = file.nearby_path or "", file.hunks[0].new
    path = preview.path(file.but(new_path=name))
    if preview.exists(path):
        may_replace = are_whole and preview.options.overwrite and path not in preview.edited()
        may_replace |= file.may_replace and not is_quotation(content, preview.after(path))
        return may_replace and not is_quotation(content, preview.before(path))
    return path is not None and not preview.ending_in(name)


def _whole(file: FilePatch, preview: Preview, are_whole: bool) -> FilePatch | None:
    """The entry of a file that is given whole, or None if it is only quoted."""
    path = preview.path(file)
    old = preview.before(path)
    whole = finished(file, old)
    if not file.may_quote:
        return whole
    if file.nearby_path and (file.nearby_path == file.path or not preview.exists(path)):
        is_in_doubt = _may_be_new(file, preview, are_whole)
        return whole.but(new_path=file.nearby_path, unsupported=_NOT_ABOVE) if is_in_doubt else None
    if _is_passed_over(file, path, preview):
        # Where every edit is a whole file, one that seems to quote may have been meant as new.
        if are_whole and old and preview.options.overwrite and not file.is_named_by_tree:
            if whole.unsupported:
                return whole
            if is_shortened(file.hunks[0].new, old):
                return whole.but(unsupported=_SHORTER)
        return None
    if old is not None and " " in (file.path or ""):  # so it was no phrase
        whole.unsupported = whole.unsupported.replace(IN_BACKTICKS, "")
    if preview.options.reverse:
        whole.unsupported = "in reverse, a file that is given whole cannot be told from a quotation"
    elif old and not (preview.options.overwrite or whole.unsupported):
        whole.unsupported = _NO_QUOTATION
    return whole


def _is_passed_over(file: FilePatch, path: str | None, preview: Preview) -> bool:
    """Whether a fence that may be a whole file is a quotation, or is under no file's name."""
    content, name = file.hunks[0].new, file.path or ""
    if preview.exists(path):
        return is_quotation(content, preview.before(path)) or (
            path in preview.edited() and is_quotation(content, preview.after(path))
        )
    if file.is_named_by_tree or (path is None and name[:1] in ("/", "~", ".")):
        return True
    if " " in name and preview.exists(preview.path(file.but(new_path=name.split()[-1]))):
        return True  # they are words about that file
    # The name may be short for an edited file's, or be that of something in the code.
    may_be_code = re.fullmatch(r"\w+(?:\.\w+)+", name) and not is_file_like(name)
    used = rf"\b{re.escape(name.rpartition('.')[2])}\(|\b{re.escape(name)}\.\w"
    if may_be_code and re.search(used, content):
        return True
    for other in list(preview.edited())[:_MOST_COMPARED]:
        if may_be_code or other.endswith(f"/{name}"):
            for text in filter(None, (preview.before(other), preview.after(other))):
                if is_quotation(content, text) or (may_be_code and re.search(used, text)):
                    return True
    return False
