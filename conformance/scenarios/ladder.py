"""Edits that quote the file a little wrongly: a family for each rung, in each format."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, groupby
from random import Random

from ..case import Case, Edit, Format
from . import hunks, writing
from .draft import ALL, BLOCKS, Catalogue, Draft, draft
from .family import Sources, case, require
from .hunks import Hunk, Row, indentation

Damage = Callable[[Draft], None]
FAMILIES = Catalogue("solvable")
_GUTTERS = ("{} | ", "{:>4} | ", "{:>6}\t")


def trailing_space(edit: Draft) -> None:
    def padded(line: str) -> str:
        return line[:-1] + edit.rng.choice(("", " ", "  ", "\t")) + "\n"

    edit.rng.choice((edit.misquote, edit.alter_file))(padded)


def shifted(edit: Draft) -> None:
    indents = _indents(edit)
    margin, way = min(indents, key=len), edit.rng.random()
    require(all(indent.startswith(margin) for indent in indents))
    if way < 0.25:
        require(not any(indent.strip(edit.unit[0]) for indent in indents))
        edit.misquote(lambda line: edit.unit + line, " -+")
    else:
        cut = len(margin if way < 0.7 else margin[: len(edit.unit)])
        edit.misquote(lambda line: line[cut:], " -+")


def _other_width(edit: Draft) -> None:
    require(edit.unit != "\t")
    _reindent(edit, "  " if edit.unit == "    " else "    ")


def _tabs_for_spaces(edit: Draft) -> None:
    _reindent(edit, " " * edit.rng.choice((2, 4, 4, 8)) if edit.unit == "\t" else "\t")


def _reindent(edit: Draft, unit: str) -> None:
    require(not any(indent.replace(edit.unit, "") for indent in _indents(edit)))
    require(all(map(shows_its_unit, edit.sent)) and not any(map(_adds_long_string, edit.sent)))

    def converted(line: str) -> str:
        return indentation(line).replace(edit.unit, unit) + line.lstrip(" \t")

    edit.misquote(converted, " -+")


def _adds_long_string(hunk: Hunk) -> bool:
    """Other than a docstring. No reader can tell whether its indentation is a part of its value."""
    ends = [line for tag, line in hunk.rows if tag == "+" and line.count('"""') % 2]
    return len(ends) > 1 and not ends[0].lstrip().startswith(('"""', 'r"""'))


def shows_its_unit(hunk: Hunk) -> bool:
    """The quoted lines have two depths, or the one that every new line has."""
    old, new = ({indentation(x) for x in side if x.strip()} for side in (hunk.old, hunk.new))
    return len(old) > 1 or new <= old


def _indents(edit: Draft) -> list[str]:
    return [indentation(line) for hunk in edit.sent for _, line in hunk.rows if line.strip()]


# Blank lines come and go only between two lines of context. Beside a change, nothing would say
# on which side of them the new lines belong.
def _blanks_left_out(edit: Draft) -> None:
    def without(hunk: Hunk) -> Hunk:
        runs = [list(run) for _, run in groupby(hunk.rows, lambda row: row == (" ", "\n"))]
        rows: list[Row] = []
        for at, run in enumerate(runs):
            if run[0] != (" ", "\n") or not runs[at - 1][-1][0] == runs[at + 1][0][0] == " ":
                rows += run
        return replace(hunk, rows=tuple(rows))

    damaged = [without(hunk) for hunk in edit.sent]
    require(damaged != edit.sent)
    edit.sent = damaged


def _blanks_added(edit: Draft) -> None:
    hunk = edit.sent[0]
    rows = hunk.rows
    gaps = [at for at in range(1, len(rows)) if rows[at - 1][0] == rows[at][0] == " "]
    require(gaps and all(line.strip() for _, line in rows))
    at = edit.rng.choice(gaps)
    edit.sent[0] = replace(hunk, rows=(*rows[:at], (" ", "\n"), *rows[at:]))


def _typography(edit: Draft) -> None:
    def typeset(line: str) -> str:
        fancy = _curly(line).replace(" - ", edit.rng.choice((" \u2013 ", " \u2014 ")))
        if fancy == line and edit.rng.random() < 0.15:
            return re.sub(r"(?<=\S) (?=\S)", "\u00a0", line, count=1)
        return fancy

    edit.rng.choice((edit.misquote, edit.alter_file))(typeset, " ")


def _curly(line: str) -> str:
    quotes = cycle("\u201c\u201d")
    return re.sub('"', lambda _: next(quotes), line).replace("'", "\u2019")


def _gutters(edit: Draft) -> None:
    require(not any(line.lstrip()[:1].isdigit() for hunk in edit.sent for _, line in hunk.rows))
    gutter, on_both_sides = edit.rng.choice(_GUTTERS), edit.rng.random() < 0.5

    def numbered(hunk: Hunk) -> Hunk:
        old, new = (
            [gutter.format(number) + line for number, line in enumerate(side, hunk.start + 1)]
            for side in (hunk.old, hunk.new)
        )
        if edit.format in BLOCKS:
            rows = [("-", line) for line in old]
            rows += [("+", line) for line in (new if on_both_sides else hunk.new)]
        else:
            rows = [(sign, line if sign == "+" else old.pop(0)) for sign, line in hunk.rows]
        return replace(hunk, rows=tuple(rows))

    edit.sent = [numbered(hunk) for hunk in edit.sent]


def _damaged(damages: Sequence[Damage], rng: Random, sources: Sources, format: Format) -> Draft:
    edit = draft(rng, sources, format)
    for damage in damages:
        damage(edit)
    return edit


def _rung(damage: Damage, rng: Random, sources: Sources, format: Format) -> Case:
    return _damaged([damage], rng, sources, format).solved()


def _crlf(text: str) -> str:
    return text.replace("\n", "\r\n")


def _saved_as(edit: Draft, convert: Callable[[str], str]) -> Case:
    before, after = edit.saved_as(convert)
    return case(edit.format, before, edit.written(), after)


@FAMILIES.drafted("line-endings", *ALL)
def _line_endings(rng: Random, edit: Draft) -> Case:
    """One side has CRLF, the other LF."""
    if rng.random() < 0.7:
        return _saved_as(edit, _crlf)
    given = edit.written()
    if isinstance(given, Edit):
        return edit.solved(replace(given, old=_crlf(given.old), new=_crlf(given.new)))
    return edit.solved(_crlf(given))


@FAMILIES.drafted("bom", *ALL, context=(0, 2), edge="top")
def _bom(rng: Random, edit: Draft) -> Case:
    """The edit quotes line 1 without the file's BOM."""
    windows = len(edit.sent[0].old) > 1 and rng.random() < 0.5
    return _saved_as(edit, lambda text: "\ufeff" + (_crlf(text) if windows else text))


@FAMILIES.drafted("typography-kept", *ALL, count=1, change="replace")
def _typography_kept(rng: Random, edit: Draft) -> Case:
    """One word changes in a line whose quotes are misquoted; the file's own quotes stay."""
    (hunk,) = edit.meant
    require(len(hunk.signed("-")) == len(hunk.signed("+")) == 1)
    require(len({re.sub(r"\w", "", line) for line in hunk.signed("-+")}) == 1)
    require(all(line.isascii() for _, line in hunk.rows))
    edit.misquote(_curly, "-+")
    if rng.random() < 0.7:  # the file is the one with curly quotes
        edit.meant, edit.sent = edit.sent, edit.meant
        edit.lines[hunk.start : hunk.end] = edit.meant[0].old
    return edit.solved()


@FAMILIES.family("combined", *ALL)
def _combined(rng: Random, sources: Sources, format: Format) -> Case:
    """Two to four kinds of misquoting at once."""
    # In this order, since each would disturb the ones above it.
    choices: list[Damage] = [
        _typography,
        trailing_space,
        rng.choice((shifted, _other_width, _tabs_for_spaces)),
        rng.choice((_blanks_left_out, _blanks_added)),
        _gutters,
    ]
    picked = sorted(rng.sample(range(len(choices)), rng.choice((2, 2, 3))))
    edit = _damaged([choices[number] for number in picked], rng, sources, format)
    return _saved_as(edit, _crlf) if rng.random() < 0.3 else edit.solved()


@FAMILIES.drafted("twin-by-line", "unified", "search-replace", count=1)
def _numbered_twin(rng: Random, edit: Draft) -> Case:
    """Two places match, exactly or loosely, and the line number is that of one."""
    edit.twin()
    if rng.random() < 0.5:
        shifted(edit)
    (hunk,) = edit.sent
    if edit.format == "unified":
        return edit.solved(hunks.unified(edit.path, [hunk]))
    return edit.solved(f"{edit.path}\n{writing.roo_block(hunk, hunk.start + 1)}")


_RUNGS: dict[str, tuple[Damage, str]] = {
    "trailing-space": (trailing_space, "The edit and the file differ in trailing whitespace."),
    "indent-shifted": (shifted, "The whole edit is indented more, or less, than the file."),
    "indent-width": (_other_width, "The edit indents by two spaces for four, or the reverse."),
    "indent-tabs": (_tabs_for_spaces, "The edit has spaces for tabs, or tabs for spaces."),
    "blanks-left-out": (_blanks_left_out, "The context lacks blank lines that the file has."),
    "blanks-added": (_blanks_added, "The context has a blank line that the file lacks."),
    "typography": (_typography, "One side has typographic quotes, dashes or spaces."),
    "gutters": (_gutters, "The edit was pasted with a viewer's line numbers."),
}
for _name, (_damage, _about) in _RUNGS.items():
    FAMILIES.add(_name, ALL, partial(_rung, _damage), _about)
