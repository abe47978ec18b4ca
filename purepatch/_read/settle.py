"""Settles a reply's doubts: the file of a block, and whether a fence is an edit or a quotation."""

from __future__ import annotations

import re
from itertools import groupby, islice

from .._hunk import Hunk
from .._model import FilePatch
from .._text import BOM, changed_span, fold, indent_of, keys_of, line_end, line_start
from .doubts import NAMED, NEAR, SURE, WORD, Doubt, Entry, guess_of, joins, may_quote
from .names import is_file_like
from .preview import MOST_COMPARED, Preview, after_edit
from .which_file import name_by_look, name_by_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._plan import Transaction

_GAP = r"^\W*(?:\.\.\.|\u2026)|^\s*[#/<;-].*(?:\.\.\.|\u2026)\W*$"  # as "..." or "# more ..."
_GUTTER = r"[ \t]*\d+ ?[|:\t\u2192]"  # a viewer's line number
_NOT_ABOVE = (
    "the code near this name may be meant as an edit; to write the file, put the name alone on "
    "the line above its fence (in backticks if it has a space), and otherwise leave it out"
)
_NO_SUFFIX = (
    "the fence under this name may be meant as a new file; send a file whose name has no usual "
    "suffix as a diff, and otherwise leave the name out"
)
_IN_A_FOLDER = r"\.?[a-z_][\w-]*(?:/[\w.-]+)+"  # as "bin/deploy" is, and "Input/Output" is not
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


def with_tree(entries: list[Entry], tree: Transaction) -> list[FilePatch]:
    preview = Preview(tree, [guess_of(each) for each in entries if not may_quote(each)])
    done: list[Entry] = []
    last: FilePatch | None = None
    for entry in entries:
        if may_quote(entry):  # it waits, since it may show a later edit's result
            done.append(entry)
            continue
        file = _edit(entry, last, preview) if isinstance(entry, Doubt) else _copy(entry)
        if len(entries) > 1:
            preview.add(_copy(file))
        continues = isinstance(entry, Doubt) and entry.continues and done[-1] is last
        if not (last and continues and joins(last, file, True)):
            done.append(last := file)
    all_whole = all(guess_of(each).format == "whole-file" for each in done)
    files = [_fence(each, preview, all_whole) if isinstance(each, Doubt) else each for each in done]
    return list(filter(None, files)) or [guess_of(entries[0]).but().refuse(_ONLY_QUOTES, "no-edit")]


def without_tree(entries: list[Entry], text: str | None) -> list[FilePatch]:
    """Names go by their look. `text` is that of the one file, if it is known."""
    edits: list[FilePatch] = []
    fences = []
    for entry in entries:
        if not isinstance(entry, Doubt):
            edits.append(_copy(entry))
        elif entry.sureness == NAMED:
            fences.append(_in_style_of(text, entry.guess))
        elif not may_quote(entry):
            file = _in_style_of(text, entry.guess) if entry.sureness else _copy(entry.guess)
            if entry.prose is not None:
                name_by_look(file, entry.prose, edits[-1] if edits else None)
            if entry.never_replaces and text == "" and not edits:
                file = _as_new(file)
            if not (entry.continues and edits and joins(edits[-1], file, True)):
                edits.append(file)
    if text is None:
        edited = {(file.path or "").removeprefix("b/") for file in edits}
        return edits + [fence for fence in fences if fence.path not in edited]
    result: str | None = text
    for file in edits if fences else ():
        result = after_edit(result, file, 2)
    edits += (x for x in fences if not any(_quotes(x.hunks[0].new, y) for y in (text, result)))
    return edits or [_in_style_of(text, guess_of(entries[0]))]


def _copy(file: FilePatch) -> FilePatch:
    """What `parse` returned may be applied again, to another tree."""
    return file.but(hunks=list(file.hunks))


def _as_new(file: FilePatch) -> FilePatch:
    """A new file is taken to have the one blank line that a block may seek."""
    return file.but(old_path=None, creates=True, hunks=[Hunk.block("", file.hunks[0].new)])


def _in_style_of(old: str | None, file: FilePatch) -> FilePatch:
    """A whole file, with the line endings and the byte-order mark of the text that it replaces."""
    content, old = file.hunks[0].added, old or ""
    if "\r" in old and "\r" not in content and old.count("\n") == old.count("\r\n") > 0:
        content = content.replace("\n", "\r\n")
    if old[:1] == BOM and content[:1] not in ("", BOM):
        content = BOM + content
    return file.but(hunks=[Hunk.block("", content)])


def _edit(doubt: Doubt, last: FilePatch | None, preview: Preview) -> FilePatch:
    file = _copy(doubt.guess)
    if doubt.prose is not None:
        name_by_tree(file, doubt.prose, last, preview, may_create=doubt.never_replaces)
    path = preview.path(file)
    if doubt.sureness == SURE:
        file = _in_style_of(preview.before(path), file)
    if doubt.never_replaces and not file.refusal:
        if not (text := preview.after(path)):
            file = _as_new(file)
        elif file.creates and preview.options.overwrite and text != file.hunks[0].new:
            file.refuse(_NOT_EMPTY, "file-exists")
    if doubt.folder and path:
        there = preview.path(file.but(folder=doubt.folder))
        may_be_there = there not in (None, path) and (file.creates or preview.exists(there))
        if may_be_there or re.search(r"[$`*~]", doubt.folder):  # only a shell can expand those
            file.refuse(_MOVED.format(doubt.folder), "unclear-file")
    return file


def _fence(doubt: Doubt, preview: Preview, all_whole: bool) -> FilePatch | None:
    """The entry of a fence that gives a whole file, or None if it only quotes or illustrates.

    With `all_whole`, the reply has no other kind of edit, so a fence is more likely to be one.
    """
    file, content, options = doubt.guess, doubt.guess.hunks[0].added, preview.options
    path = preview.path(file) if doubt.sureness != NEAR else None
    if doubt.sureness != NAMED and not (doubt.sureness == WORD and preview.exists(path)):
        meant = (name for name in doubt.names if _may_be_meant(doubt, name, preview, all_whole))
        if name := next(meant, None):
            return file.but(new_path=name).refuse(_NOT_ABOVE, "unclear-file")
        if path and re.fullmatch(_IN_A_FOLDER, file.path or "") and preview.is_free(path):
            return file.refuse(_NO_SUFFIX, "unclear-file")
        return None
    old = preview.before(path)
    file = _in_style_of(old, file)
    if old is None and not preview.exists(path):
        if _is_no_new_file(file.path or "", content, path, preview):
            return None
    elif _quotes(content, old) or (path in preview.edits and _quotes(content, preview.after(path))):
        may_be_cut = all_whole and options.overwrite and doubt.sureness == NAMED
        is_cut = may_be_cut and old and _is_shortened(content, old)
        return file.refuse(_SNIPPET, "file-exists") if is_cut else None
    if file.refusal:
        return file
    if options.reverse:
        file.refuse("in reverse, a file that is given whole cannot be told from a quotation")
    elif old and not options.overwrite:
        file.refuse(_NO_QUOTATION, "file-exists")
    elif old and _is_snippet(content, old, all_whole):
        file.refuse(_SNIPPET, "file-exists")
    return file


def _may_be_meant(doubt: Doubt, name: str, preview: Preview, all_whole: bool) -> bool:
    """Whether a fence may be new text for a file that the prose near it names."""
    path = preview.path(doubt.guess.but(new_path=name))
    paths = [path] if path and preview.exists(path) else preview.ending_in(name)
    if paths and not (doubt.is_introduced or (all_whole and preview.options.overwrite)):
        return False
    if path is None or any(each in preview.edits for each in paths):  # it illustrates the edit
        return False
    texts = _texts([*paths[:MOST_COMPARED], *islice(preview.edits, MOST_COMPARED)], preview)
    return not any(_quotes(doubt.guess.hunks[0].added, text) for text in texts)


def _is_no_new_file(name: str, content: str, path: str | None, preview: Preview) -> bool:
    """The name over a fence may be short for an edited file's, or be code, as `Client.get` is."""
    if path is None and name.startswith(("/", "~", ".")):
        return True
    edited = list(islice(preview.edits, MOST_COMPARED))
    may_be_code = re.fullmatch(r"\w+(?:\.\w+)+", name) and not is_file_like(name)
    texts = _texts([x for x in edited if may_be_code or x.endswith(f"/{name}")], preview)
    use = rf"\b{re.escape(name.rpartition('.')[2])}\(|\b{re.escape(name)}\.\w"
    if may_be_code and any(re.search(use, text) for text in (content, *texts)):
        return True
    return any(_quotes(content, text) for text in texts)


def _texts(paths: list[str], preview: Preview) -> set[str]:
    """Of these files, before the reply's edits and after them."""
    texts = {*map(preview.before, paths), *map(preview.after, paths)}
    return {text for text in texts if text is not None}


def _quotes(content: str, text: str | None) -> bool:
    """Whether `content` is all or a part of `text`, or several parts with an ellipsis between."""
    if not text:
        return text == content
    if re.fullmatch(rf"(?:(?:{_GUTTER}.*|[ \t]*\d+ ?)\n)+", content):
        content = re.sub(rf"(?m)^{_GUTTER}?", "", content)
    # Most fences are settled at once, by a line at their first difference that the text lacks.
    first, folded = line_start(content, changed_span(text, content)[0]), fold(text)
    for line in keys_of(content[first : line_end(content, first + 300)]):
        if line not in folded and not re.search(_GAP, line):
            return False
    lines, quoted = keys_of(text), keys_of(content)
    if quoted == lines:  # all of it, unless it is there to change the indentation
        return _indents(content) == _indents(text)
    gaps = set(quoted).difference(lines)
    if len(gaps) == len(set(quoted)) or not all(re.search(_GAP, line) for line in gaps):
        return False
    haystack, position = "\n".join(["", *lines, ""]), 0
    for is_gap, run in groupby(quoted, gaps.__contains__):
        part = "" if is_gap else "\n".join(["", *run])
        if (position := haystack.find(part + "\n", position)) < 0:
            return False
        position += len(part)
    return True


def _indents(text: str) -> list[int]:
    """Of each line, against the first."""
    widths = [len(indent_of(line)) for line in text.removeprefix(BOM).split("\n") if line.strip()]
    return [width - widths[0] for width in widths]


def _is_shortened(content: str, text: str) -> bool:
    """Whether a quotation has gaps, or is most of `text`, less some lines at its start or end."""
    part, lines = keys_of(content), keys_of(text)
    is_most = len(lines) / 2 <= len(part) < len(lines)
    is_an_end = part in (lines[: len(part)], lines[-len(part) :])
    return not set(part) <= set(lines) or (is_most and is_an_end)


def _is_snippet(content: str, text: str, all_whole: bool) -> bool:
    """Whether `content` is too short for all of `text`, or is shorter and starts in its middle."""
    if len(content) >= 0.8 * len(text):
        return False
    part, lines = keys_of(content), keys_of(text)
    is_indented = content.lstrip("\r\n")[:1].isspace() and not text.lstrip("\r\n")[:1].isspace()
    starts_inside = is_indented or (bool(part) and part[0] in lines and part[0] != lines[0])
    return starts_inside or (not all_whole and len(lines) > 4 and len(part) < len(lines) / 2)
