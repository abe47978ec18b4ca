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


class Cell:
    """`start` and `end` are where the JSON value of its source stands in the notebook."""

    def __init__(self, type: str, id: str, source: str, start: int, end: int) -> None:
        self.type = type
        self.id = id
        self.source = source
        self.start = start
        self.end = end


def cells(text: str) -> list[Cell] | None:
    """None if the text is not a notebook."""
    try:
        notebook = json.loads(text.removeprefix(BOM))
        contents = [
            (cell["cell_type"], cell.get("id", ""), "".join(cell["source"]))
            for cell in notebook["cells"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if "nbformat" not in notebook or not isinstance(notebook["cells"], list):
        return None
    listed, _ = _member(text, text.index("{"), "cells")
    spans = [_member(text, start, "source") for _, start, _ in _values(text, listed)]
    return [Cell(*content, *span) for content, span in zip(contents, spans, strict=True)]


def _values(text: str, opening: int) -> Iterator[tuple[object, int, int]]:
    """Each value, or key, of the array or object that opens there, with its start and end."""
    end = opening + 1
    while (gap := _gap(text, end)) and text[start := gap.end()] not in "]}":
        value, end = _decode_at(text, start)
        yield value, start, end


def _member(text: str, opening: int, name: str) -> tuple[int, int]:
    values = _values(text, opening)
    spans = {key: (start, end) for (key, _, _), (_, start, end) in zip(values, values, strict=True)}
    return spans[name]


def _title(number: int, cell: Cell) -> str:
    return f"# %% cell {number} [{cell.type}]\n"


def as_text(cells: list[Cell]) -> str:
    """The sources, each under a line that names its cell. Edits are placed on this text."""
    return "".join(f"{_title(number, cell)}{cell.source}\n" for number, cell in enumerate(cells, 1))


def edited(text: str, file: FilePatch, make: Callable[[str, str], Spliced]) -> Spliced:
    """The edit made in the cells that it quotes, or else in the JSON, which must stay valid.

    `make` makes it on a text, given the name of a file of that kind.
    """
    in_json, found = make(text, "cells.ipynb"), cells(text)
    if found is None or (not in_json.failed and file.deletes):
        return in_json
    if not in_json.failed and all(hunk.address.header for hunk in file.hunks):
        if not any(isinstance(each, Place) and each.offset for each in in_json.outcomes):
            if all(
                isinstance(each, Place) and each.strategy == "exact" for each in in_json.outcomes
            ):
                return in_json  # a diff of the file itself, which is taken at its word
    if not any(map(_is_written_as_json, file.hunks)):
        in_cells = make(as_text(found), "")
        codes = {each.code for each in in_cells.outcomes if isinstance(each, HunkApplyError)}
        if "no-match" not in codes or _fitting(in_json) <= _fitting(in_cells):
            return _written_back(text, found, in_cells)
    if not in_json.failed and (fault := check_syntax("cells.ipynb", text, in_json.text)):
        reason = f"{fault}\nQuote a cell's source as the cell shows it, and not as JSON."
        _refuse_all(in_json, reason, "breaks-syntax")
    return in_json


def _is_written_as_json(hunk: Hunk) -> bool:
    quotes = hunk.new.count('"')
    return '\\n",\n' in hunk.new or 0 < quotes == hunk.new.count('\\"')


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
    sources = zip(cells, (source.removesuffix("\n") for source in after[2::2]), strict=True)
    result.make(
        [
            Place(cell.start, cell.end, _as_json(text, cell, source), 0, 0)
            for cell, source in sources
            if source != cell.source
        ]
    )
    return result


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
