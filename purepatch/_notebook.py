"""Shows a Jupyter notebook as its cells, and writes changed cells back into its JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator

from ._errors import AmbiguousMatchError, HunkApplyError
from ._hunk import Hunk, Place, Spliced
from ._look import overrule
from ._look.syntax import check_syntax
from ._model import FilePatch
from ._text import BOM, ending_at, indent_of, line_start, split_lines, without_ending

_decode_at = json.JSONDecoder().raw_decode
_between_values = re.compile(r"[\s,:]*").match
_TITLE = r"(?m)^(# %% cell \d+ \[\w+\]\n)"
_IN_NO_SOURCE = (
    "the text to replace is in no cell's source, only in an output or the JSON around it; "
    "read the cells again, or quote the JSON line whole to change that"
)


class Cell:
    """`start` and `end` are where the JSON value of its source stands in the notebook."""

    def __init__(self, type: str, source: str, start: int, end: int) -> None:
        self.type = type
        self.source = source
        self.start, self.end = start, end


def cells(text: str) -> list[Cell] | None:
    """None if the text is not a notebook."""
    try:
        notebook = json.loads(text.removeprefix(BOM))
        contents = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if "nbformat" not in notebook or not isinstance(notebook["cells"], list):
        return None
    starts = [start for _, start, _ in _values(text, _span_of_cells(text)[0])]
    spans = [_members(text, start)["source"] for start in starts]
    return [Cell(*content, *span) for content, span in zip(contents, spans, strict=True)]


def _span_of_cells(text: str) -> tuple[int, int]:
    return _members(text, text.index("{"))["cells"]


def _values(text: str, opening: int) -> Iterator[tuple[object, int, int]]:
    """Each value, or key, of the array or object that opens there, with its start and end."""
    end = opening + 1
    while (gap := _between_values(text, end)) and text[start := gap.end()] not in "]}":
        value, end = _decode_at(text, start)
        yield value, start, end


def _members(text: str, opening: int) -> dict[object, tuple[int, int]]:
    """For each key of the object that opens there, the start and end of its value."""
    values = _values(text, opening)
    return {key: (start, end) for (key, _, _), (_, start, end) in zip(values, values, strict=True)}


def as_text(cells: list[Cell]) -> str:
    """The sources, each under a title that names its cell. Edits are placed on this text."""
    return "".join(
        f"# %% cell {number} [{cell.type}]\n{cell.source}{ending_at(cell.source, 0)}"
        for number, cell in enumerate(cells, 1)
    )


def edited(
    text: str, file: FilePatch, make: Callable[[str, str], Spliced], replaces: str
) -> Spliced:
    """The edit made in the cells that it quotes, or else in the JSON, which must stay valid.

    `make` makes it on a text, given the name of a file of that kind. If `text` is empty, the edit
    writes a new file over the notebook that it `replaces`.
    """
    in_json, found = make(text, "cells.ipynb"), cells(text)
    fault = not in_json.failed and check_syntax("cells.ipynb", text or replaces, in_json.text)
    if not in_json.failed and (file.deletes or (file.is_from_git and not text)):
        return in_json
    # An insertion with no context fits any text, so its numbers may be those of the cells.
    shows_json = file.is_from_git or any(hunk.old for hunk in file.hunks) or not fault
    if text and shows_json and _is_exact_diff(file, in_json):
        return in_json
    if found is not None:
        in_cells = _written_back(text, found, file, make(as_text(found), ""))
        if _is_missed(in_cells) and _fitting(in_json) > _fitting(in_cells):
            if _quotes_no_json(text, file, in_json):  # otherwise it is an edit of the JSON
                _refuse_all(in_json, _IN_NO_SOURCE, "no-match")
        elif _is_missed(in_json) or not any(map(_has_json_escapes, file.hunks)):
            return in_cells
        # It fits both, and has JSON's escapes. They are the code's own, as in print("a \"b\""),
        # if only that reading leaves the code whole.
        elif _breaks_code(found, in_json) and not in_cells.failed:
            if not _breaks_code(found, in_cells):
                return in_cells
    if fault:
        advice = "\nQuote a cell's source as the cell shows it, and not as JSON." if found else ""
        _refuse_all(in_json, fault + advice, "breaks-syntax")
    return in_json


def _is_exact_diff(file: FilePatch, result: Spliced) -> bool:
    """One that a tool could have written is taken at its word."""
    return all(hunk.address.header for hunk in file.hunks) and all(
        isinstance(each, Place) and each.strategy == "exact" and not each.offset
        for each in result.outcomes
    )


def _has_json_escapes(hunk: Hunk) -> bool:
    """Whether the new text has JSON's escapes, and would be valid in the middle of a source."""
    try:
        json.loads('["' + hunk.new.removesuffix("\n") + '"]')
    except ValueError:
        return False
    return '\\"' in hunk.new or '\\n"' in hunk.new


def _breaks_code(before: list[Cell], result: Spliced) -> bool:
    pairs = zip(before, cells(result.text) or [], strict=False)
    return any(_breaks_python(old, new.source) for old, new in pairs)


def _breaks_python(cell: Cell, source: str) -> bool:
    if cell.type != "code" or source == cell.source:
        return False
    # IPython's own lines, as "%time" and "!ls", are no Python.
    old, new = (re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", each) for each in (cell.source, source))
    return check_syntax("cell.py", old, new) is not None


def _quotes_no_json(text: str, file: FilePatch, in_json: Spliced) -> bool:
    """Code that a cell has lost may still be in a traceback, or be a key such as `outputs`."""
    among_cells = range(*_span_of_cells(text))
    return any(
        isinstance(place, Place) and '"' not in hunk.old and place.start in among_cells
        for hunk, place in zip(file.hunks, in_json.outcomes, strict=True)
    )


def _is_missed(result: Spliced) -> bool:
    return any(
        isinstance(each, HunkApplyError) and each.code == "no-match" for each in result.outcomes
    )


def _fitting(result: Spliced) -> int:
    return sum(isinstance(outcome, Place) for outcome in result.outcomes)


def _refuse_all(result: Spliced, reason: str, code: str) -> None:
    for index, outcome in enumerate(result.outcomes):
        if isinstance(outcome, Place):
            overrule(result, index, HunkApplyError(reason, code=code))


def _written_back(text: str, cells: list[Cell], file: FilePatch, in_cells: Spliced) -> Spliced:
    """The notebook with the changes that were made in the text of its cells."""
    result = Spliced(text)
    result.outcomes, result.failed = in_cells.outcomes, in_cells.failed
    for index, place in enumerate(in_cells.outcomes):
        # A number that is off may count the lines of the JSON or of one cell, so it cannot choose.
        if isinstance(place, Place) and place.offset and place.rivals:
            if len(lines := [line + 1 for line in place.rivals(file.hunks[index].old)]) > 1:
                reason = f"matches {len(lines)} places in the cells; quote more of the lines around"
                overrule(result, index, AmbiguousMatchError(reason, lines))
    # Each is what stands above the first title, and then titles and sources in turn.
    before, after = re.split(_TITLE, in_cells.original), re.split(_TITLE, in_cells.text)
    if after[0] or before[1::2] != after[1::2] or len(after) != 2 * len(cells) + 1:
        reason = "the edit adds, removes or changes a '# %% cell' line; edit inside the cells only"
        _refuse_all(result, reason, "unsupported")
        return result
    places = []
    for cell, old, new in zip(cells, before[2::2], after[2::2], strict=True):
        if new != old:
            if _has_escaped_line_breaks(cell, source := without_ending(new)):
                reason = "the new text has \\n for its line breaks; write a cell's lines as lines"
                _refuse_all(result, reason, "envelope")
                return result
            places.append(Place(cell.start, cell.end, _as_json(text, cell, source), 0, 0))
    result.make(places)
    return result


def _has_escaped_line_breaks(cell: Cell, source: str) -> bool:
    """Whether they alone break the cell's Python, as in an edit that was written for the JSON."""
    kept = set(cell.source.split("\n"))
    lines = (line if line in kept else line.replace("\\n", "\n") for line in source.split("\n"))
    return _breaks_python(cell, source) and not _breaks_python(cell, "\n".join(lines))


def _as_json(text: str, cell: Cell, source: str) -> str:
    """The source, laid out as the cell's was. Lines that stay keep their spelling."""
    escapes = text.isascii() and "\\u" in text
    if text[cell.start] == '"':
        return json.dumps(source, ensure_ascii=escapes)
    items = list(_values(text, cell.start))
    spelled = {line: text[start:end] for line, start, end in items}
    lines = [
        spelled.get(line) or json.dumps(line, ensure_ascii=escapes) for line in split_lines(source)
    ]
    if items:
        opening, closing = text[cell.start + 1 : items[0][1]], text[items[-1][2] : cell.end - 1]
    elif start := line_start(text, cell.start):
        indent = indent_of(text[start : cell.start])  # three levels: notebook, cells, cell
        closing = ending_at(text, start) + indent
        opening = closing + indent[: len(indent) // 3]
    else:
        opening = closing = ""
    between = text[items[0][2] : items[1][1]] if len(items) > 1 else "," + opening
    return f"[{opening}{between.join(lines)}{closing}]" if lines else "[]"
