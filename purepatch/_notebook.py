"""Shows a Jupyter notebook as its cells, and writes changed cells back into its JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator

from ._errors import HunkApplyError
from ._hunk import Hunk, Place, Spliced
from ._look import overrule
from ._look.syntax import check_syntax
from ._model import FilePatch
from ._text import BOM, ending_at, indent_of, line_start, split_lines

_decode_at = json.JSONDecoder().raw_decode
_gap = re.compile(r"[\s,:]*").match
_ONLY_IN_AN_OUTPUT = (
    "the text to replace is in no cell's source, only in an output; read the cells again, "
    "or quote the output's JSON line whole to change that"
)


class Cell:
    """`start` and `end` are where the JSON value of its source stands in the notebook."""

    def __init__(self, type: str, source: str, spans: dict[object, tuple[int, int]]) -> None:
        self.type = type
        self.source = source
        self.start, self.end = spans["source"]
        self.outputs = range(*spans.get("outputs", (0, 0)))


def cells(text: str) -> list[Cell] | None:
    """None if the text is not a notebook."""
    try:
        notebook = json.loads(text.removeprefix(BOM))
        contents = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if "nbformat" not in notebook or not isinstance(notebook["cells"], list):
        return None
    listed, _ = _members(text, text.index("{"))["cells"]
    spans = [_members(text, start) for _, start, _ in _values(text, listed)]
    return [Cell(*content, span) for content, span in zip(contents, spans, strict=True)]


def _values(text: str, opening: int) -> Iterator[tuple[object, int, int]]:
    """Each value, or key, of the array or object that opens there, with its start and end."""
    end = opening + 1
    while (gap := _gap(text, end)) and text[start := gap.end()] not in "]}":
        value, end = _decode_at(text, start)
        yield value, start, end


def _members(text: str, opening: int) -> dict[object, tuple[int, int]]:
    values = _values(text, opening)
    return {key: (start, end) for (key, _, _), (_, start, end) in zip(values, values, strict=True)}


def _title(number: int, cell: Cell) -> str:
    return f"# %% cell {number} [{cell.type}]\n"


def as_text(cells: list[Cell]) -> str:
    """The sources, each under a line that names its cell. Edits are placed on this text."""
    return "".join(f"{_title(number, cell)}{cell.source}\n" for number, cell in enumerate(cells, 1))


def edited(
    text: str, file: FilePatch, make: Callable[[str, str], Spliced], replaces: str
) -> Spliced:
    """The edit made in the cells that it quotes, or else in the JSON, which must stay valid.

    `make` makes it on a text, given the name of a file of that kind. If `text` is empty, the edit
    writes a new file over the notebook that it `replaces`.
    """
    in_json, found = make(text, "cells.ipynb"), cells(text)
    if text and not in_json.failed and (file.deletes or _is_diff_of_the_json(file, in_json)):
        return in_json
    if found is not None:
        if _is_missed(in_json) or not any(map(_is_written_as_json, file.hunks)):
            in_cells = make(as_text(found), "")
            if not _is_missed(in_cells) or _fitting(in_json) <= _fitting(in_cells):
                return _written_back(text, found, in_cells)
            if _is_in_an_output(found, file, in_json):
                _refuse_all(in_json, _ONLY_IN_AN_OUTPUT, "no-match")
    fault = not in_json.failed and check_syntax("cells.ipynb", text or replaces, in_json.text)
    if fault and (text or not file.is_from_git):
        advice = "\nQuote a cell's source as the cell shows it, and not as JSON." * bool(found)
        _refuse_all(in_json, fault + advice, "breaks-syntax")
    return in_json


def _is_diff_of_the_json(file: FilePatch, in_json: Spliced) -> bool:
    """One that a tool could have written is taken at its word."""
    return all(hunk.address.header for hunk in file.hunks) and all(
        isinstance(each, Place) and each.strategy == "exact" and not each.offset
        for each in in_json.outcomes
    )


def _is_written_as_json(hunk: Hunk) -> bool:
    """Whether the new text has JSON's escapes, and would be valid in the middle of a source."""
    try:
        json.loads('["' + hunk.new.removesuffix("\n") + '"]')
    except ValueError:
        return False
    return '\\"' in hunk.new or '\\n"' in hunk.new


def _is_in_an_output(cells: list[Cell], file: FilePatch, in_json: Spliced) -> bool:
    """A traceback repeats code that its cell may have lost since. A quote of JSON is not that."""
    return any(
        isinstance(place, Place)
        and '"' not in hunk.old
        and any(place.start in cell.outputs for cell in cells)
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


def _written_back(text: str, cells: list[Cell], in_cells: Spliced) -> Spliced:
    result = Spliced(text)
    result.outcomes, result.failed = in_cells.outcomes, in_cells.failed
    pattern = r"(?m)^(# %% cell \d+ \[\w+\]\n)"
    before, after = re.split(pattern, in_cells.original), re.split(pattern, in_cells.text)
    if after[0] or before[1::2] != after[1::2] or len(after) != 2 * len(cells) + 1:
        reason = "the edit adds, removes or changes a '# %% cell' line; edit inside the cells only"
        _refuse_all(result, reason, "unsupported")
        return result
    places = []
    for cell, source in zip(cells, (each.removesuffix("\n") for each in after[2::2]), strict=True):
        if source != cell.source:
            if _has_escaped_line_breaks(cell, source):
                reason = "the new text has \\n for its line breaks; write a cell's lines as lines"
                _refuse_all(result, reason, "envelope")
                return result
            places.append(Place(cell.start, cell.end, _as_json(text, cell, source), 0, 0))
    result.make(places)
    return result


def _has_escaped_line_breaks(cell: Cell, source: str) -> bool:
    """Whether they alone break the cell's Python, as in an edit that was written for the JSON."""
    if cell.type != "code" or not check_syntax("cell.py", cell.source, source):
        return False
    kept = set(cell.source.split("\n"))
    lines = (line if line in kept else line.replace("\\n", "\n") for line in source.split("\n"))
    return not check_syntax("cell.py", cell.source, "\n".join(lines))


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
