"""Settles a reply's doubts: the file of a block, and whether a fence is an edit or a quotation."""

from __future__ import annotations

import re
from itertools import islice

from .._hunk import Hunk
from .._model import FilePatch
from .._text import BOM, fold, indent_of, keys_of
from . import names
from .doubts import NAMED, NEAR, SURE, WORD, Doubt, Entry, guess_of, joins, may_quote
from .preview import MOST_COMPARED, Preview, Tree, made
from .which_file import guessed, named

_GAP = r"^\W*\.\.\.|^\W*\u2026|^\s*[#/<;-].*(?:\.\.\.|\u2026)\W*$"
_NOT_ABOVE = (
    "the code near this name may be meant as an edit; to write the file, put the name alone on "
    "the line above its fence (in backticks if it has a space), and otherwise leave it out"
)
_ONLY_QUOTES = "no edit found: the fence only quotes the file"
_SNIPPET = (
    "the fence may hold only a part of the file, have a placeholder, or make the file shorter; "
    "send the change as an edit, or the whole file in <write_to_file>"
)
_NO_QUOTATION = (
    "the fence under its name is neither a quotation of it nor the edits' result; "
    "send the change as an edit, since replacing the whole file needs overwrite"
)
_MOVED = "an earlier command changes directory to {}; give paths from the root, and leave that out"
_NOT_EMPTY = "it exists and has content, which an empty search never replaces; quote the old text"


def with_tree(entries: list[Entry], tree: Tree) -> list[FilePatch]:
    preview = Preview(tree, [guess_of(each) for each in entries if not may_quote(each)])
    done: list[Entry] = []
    last: FilePatch | None = None
    for entry in entries:
        if isinstance(entry, Doubt) and may_quote(entry):  # it may quote a later edit's result
            done.append(entry)
            continue
        file = _edit(entry, last, preview) if isinstance(entry, Doubt) else _copy(entry)
        preview.add(_copy(file))
        continues = isinstance(entry, Doubt) and entry.continues and done[-1] is last
        if not (last and continues and joins(last, file, True)):
            done.append(last := file)
    are_whole = all(guess_of(each).format == "whole-file" for each in done)
    files = [_fence(each, preview, are_whole) if isinstance(each, Doubt) else each for each in done]
    first = guess_of(entries[0])
    return [file for file in files if file] or [first.but().refuse(_ONLY_QUOTES, "no-edit")]


def without_tree(entries: list[Entry], text: str | None) -> list[FilePatch]:
    """Names go by their look. `text` is that of the one file, if it is known."""
    edits: list[FilePatch] = []
    for entry in entries:
        file = _copy(guess_of(entry))
        if isinstance(entry, Doubt):
            if may_quote(entry):
                continue
            if entry.prose is not None:
                guessed(file, entry.prose, edits[-1] if edits else None)
            if entry.whole:
                file = _fitted(file, text)
            elif entry.keeps_content and not (text or edits or text is None):
                file = _created(file)
            if entry.continues and edits and joins(edits[-1], file, True):
                continue
        edits.append(file)
    fences = [each for each in entries if isinstance(each, Doubt) and each.whole == NAMED]
    if text is None:
        edited = {(file.path or "").removeprefix("b/") for file in edits}
        return edits + [each.guess for each in fences if each.guess.path not in edited]
    result = text
    for file in edits if fences else ():
        result = made("" if file.creates else result, file.hunks, 2)[0]
    for fence in fences:
        if not any(_is_quotation(fence.guess.hunks[0].new, each) for each in (text, result)):
            edits.append(_fitted(fence.guess, text))
    return edits or [_fitted(guess_of(entries[0]), text)]


def _copy(file: FilePatch) -> FilePatch:
    """What `parse` returned may be applied again, to another tree."""
    return file.but(hunks=list(file.hunks))


def _created(file: FilePatch) -> FilePatch:
    """A new file is taken to have the one blank line that a block may seek."""
    return file.but(old_path=None, creates=True, hunks=[Hunk.block("", file.hunks[0].new)])


def _edit(doubt: Doubt, last: FilePatch | None, preview: Preview) -> FilePatch:
    file = _copy(doubt.guess)
    if doubt.prose is not None:
        named(file, doubt.prose, last, preview, may_create=doubt.keeps_content)
    path = preview.path(file)
    if doubt.whole == SURE:
        file = _fitted(file, preview.before(path))
    if doubt.keeps_content and not file.refusal:
        if not (text := preview.after(path)):
            file = _created(file)
        elif file.creates and preview.options.overwrite and text != file.hunks[0].new:
            file.refuse(_NOT_EMPTY, "file-exists")
    if doubt.folder and path:
        there = preview.path(file.but(folder=doubt.folder))
        is_unknown = re.search(r"[$`*~]", doubt.folder)
        if is_unknown or (there not in (None, path) and (file.creates or preview.exists(there))):
            file.refuse(_MOVED.format(doubt.folder), "unclear-file")
    return file


def _fitted(file: FilePatch, old: str | None) -> FilePatch:
    """A whole file, with the line endings and the byte-order mark of the text that it replaces."""
    content, old = file.hunks[0].new, old or ""
    if "\r\n" in old and old.count("\n") == old.count("\r\n") and "\r" not in content:
        content = content.replace("\n", "\r\n")
    if old[:1] == BOM and content[:1] not in ("", BOM):
        content = BOM + content
    return file.but(hunks=[Hunk.block("", content)])


def _fence(doubt: Doubt, preview: Preview, are_whole: bool) -> FilePatch | None:
    """The entry of a fence that gives a whole file, or None if it only quotes or illustrates."""
    file, content = doubt.guess, doubt.guess.hunks[0].new
    path = preview.path(file) if doubt.whole != NEAR else None
    if doubt.whole != NAMED and not (doubt.whole == WORD and preview.exists(path)):
        meant = (name for name in doubt.names if _may_be_meant(doubt, name, preview, are_whole))
        name = next(meant, None)
        return file.but(new_path=name).refuse(_NOT_ABOVE, "unclear-file") if name else None
    old, options = preview.before(path), preview.options
    file = _fitted(file, old)
    if _is_passed_over(file.path or "", content, path, preview):
        # Where every edit is a whole file, one that seems to quote may have been meant as new.
        is_cut = are_whole and old and options.overwrite and _is_shortened(content, old)
        return file.refuse(_SNIPPET, "file-exists") if is_cut and doubt.whole == NAMED else None
    if file.refusal:
        return file
    if options.reverse:
        file.refuse("in reverse, a file that is given whole cannot be told from a quotation")
    elif old and not options.overwrite:
        file.refuse(_NO_QUOTATION, "file-exists")
    elif old and _is_snippet(content, old, are_whole):
        file.refuse(_SNIPPET, "file-exists")
    return file


def _may_be_meant(doubt: Doubt, name: str, preview: Preview, are_whole: bool) -> bool:
    """Whether a fence may be new text for a file that the prose near it names."""
    path = preview.path(doubt.guess.but(new_path=name))
    paths = [path] if path and preview.exists(path) else preview.ending_in(name)
    if paths and not (doubt.is_introduced or (are_whole and preview.options.overwrite)):
        return False
    if any(each in preview.edited() for each in paths):  # it illustrates the edit
        return False
    compared = (*paths[:MOST_COMPARED], *islice(preview.edited(), MOST_COMPARED))
    content = doubt.guess.hunks[0].new
    return path is not None and not any(_quotes(content, each, preview) for each in compared)


def _is_passed_over(name: str, content: str, path: str | None, preview: Preview) -> bool:
    """Whether a fence under a name is a quotation, or is under no file's name."""
    if preview.exists(path):
        return _quotes(content, path, preview)
    if path is None and name[:1] in ("/", "~", "."):
        return True
    # The name may be short for an edited file's, or be that of something in the code.
    others = list(islice(preview.edited(), MOST_COMPARED))
    if re.fullmatch(r"\w+(?:\.\w+)+", name) and not names.is_file_like(name):
        used = rf"\b{re.escape(name.rpartition('.')[2])}\(|\b{re.escape(name)}\.\w"
        texts = [content, *map(preview.before, others), *map(preview.after, others)]
        if any(re.search(used, text or "") for text in texts):
            return True
    else:
        others = [other for other in others if other.endswith(f"/{name}")]
    return any(_quotes(content, other, preview) for other in others)


def _quotes(content: str, path: str | None, preview: Preview) -> bool:
    """Whether it quotes the file, as that is before or after the reply's edits."""
    if _is_quotation(content, preview.before(path)):
        return True
    return path in preview.edited() and _is_quotation(content, preview.after(path))


def _is_quotation(content: str, text: str | None) -> bool:
    """Whether `content` is all or a part of `text`, or several parts with an ellipsis between."""
    if not text:
        return text == content
    if re.fullmatch(r"(?:[ \t]*\d+ ?(?:[|:\t\u2192].*)?\n)+", content):  # a viewer's line numbers
        content = re.sub(r"(?m)^[ \t]*\d+ ?[|:\t\u2192]?", "", content)
    folded = fold(text)  # a line that it has nowhere settles most fences at once
    for line in list(set(content.split("\n")).difference(text.split("\n")))[:MOST_COMPARED]:
        if fold(line).strip() not in folded and not re.search(_GAP, line):
            return False
    keys, quoted = keys_of(text), keys_of(content)
    if quoted == keys:  # all of it, unless it is there to change the indentation
        return _shape(content) == _shape(text)
    known = set(keys)
    runs: list[list[str]] = [[]]
    for key in quoted:
        if key in known:
            runs[-1].append(key)
        elif re.search(_GAP, key):
            runs.append([])
        else:
            return False
    lines, position = "\n" + "\n".join(keys) + "\n", 0
    for run in ("\n" + "\n".join(each) for each in runs if each):
        if (position := lines.find(run + "\n", position)) < 0:
            return False
        position += len(run)
    return any(runs)


def _shape(text: str) -> list[int]:
    widths = [len(indent_of(line)) for line in text.removeprefix(BOM).split("\n") if line.strip()]
    return [width - widths[0] for width in widths]


def _is_shortened(content: str, text: str) -> bool:
    """Whether a quotation has gaps, or is most of `text`, less some lines at its start or end."""
    part, keys = keys_of(content), keys_of(text)
    is_most = len(keys) <= 2 * len(part) < 2 * len(keys)
    is_an_end = part in (keys[: len(part)], keys[-len(part) :])
    return not set(part) <= set(keys) or (is_most and is_an_end)


def _is_snippet(content: str, text: str, are_whole: bool) -> bool:
    """Whether `content` is too short for all of `text`, or is shorter and starts in its middle."""
    if 5 * len(content) >= 4 * len(text):
        return False
    part, keys = keys_of(content), keys_of(text)
    is_indented = content.lstrip("\r\n")[:1].isspace() and not text.lstrip("\r\n")[:1].isspace()
    starts_inside = is_indented or (part[:1] != keys[:1] and bool(part) and part[0] in keys)
    return starts_inside or (not are_whole and len(keys) > 4 and 2 * len(part) < len(keys))
