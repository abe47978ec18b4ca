"""The ways in which a model misquotes the lines of a scene."""

from __future__ import annotations

from collections.abc import Callable

from . import ladder, oracle
from .draft import BLOCKS
from .editing import invented, reworded
from .family import require
from .hunks import Hunk, indentation
from .scene import Scene

Slip = Callable[[Scene], None]


def skipped(edit: Scene) -> None:
    (hunk,) = edit.sent
    at, size = edit.rng.choice(_context(hunk)), edit.rng.choice((1, 1, 1, 2, 3))
    gone = hunk.rows[at : at + size]
    require(0 < at < len(hunk.rows) - size)
    require(all(sign == " " and line.strip() for sign, line in gone))
    damaged = hunk.spliced(at, size)
    require(_neighbours(damaged) == _neighbours(hunk))
    edit.doubtful |= any(oracle.names_the_place(hunk, row) for row in range(at, at + size))
    edit.sent = [damaged]
    edit.notes.append(f"The context skips {gone[0][1].strip()!r}.")


def misremembered(edit: Scene) -> None:
    (hunk,) = edit.sent
    at = edit.rng.choice(_context(hunk))
    line = hunk.rows[at][1]
    require(oracle.is_wordy(line))
    # Memory borrows from the lines that look most alike.
    kin = [other for other in edit.lines if other != line and other[:-4] == line[:-4]]
    other = edit.rng.choice(kin) if kin and edit.rng.random() < 0.3 else reworded(edit.rng, line)
    require(other.strip() and indentation(other) == indentation(line))
    _quote(edit, at, 1, other)
    edit.notes.append(f"The context has {other.strip()!r} for {line.strip()!r}.")


def made_up(edit: Scene) -> None:
    (hunk,) = edit.sent
    at = edit.rng.choice(_context(hunk)) + edit.rng.randint(0, 1)
    line = invented(edit.rng, edit.lines, hunk.start + at)
    require(_neighbours(hunk.spliced(at, 0, (" ", line))) == _neighbours(hunk))
    require(at > 0 or not edit.numbered)  # else the number would be off as well
    _quote(edit, at, 0, line)
    edit.notes.append(f"The file has no {line.strip()!r} there.")


def unseen_space(edit: Scene) -> None:
    (hunk,) = edit.meant
    # The last line is spared: whether a search takes in the end of it is anyone's guess.
    rows = [at for at, (sign, line) in enumerate(hunk.rows[:-1]) if sign != "+" and line.strip()]
    require(rows and hunk.margins[1])
    at = edit.rng.choice(rows)
    sign, line = hunk.rows[at]
    padded = line[:-1] + edit.rng.choice((" ", " ", "  ", "\t")) + "\n"
    edit.meant = [hunk.spliced(at, 1, (sign, padded))]
    edit.lines[hunk.start : hunk.end] = edit.meant[0].old
    edit.notes.append(f"In the file, {line.strip()!r} ends in whitespace.")


def shifted(edit: Scene) -> None:
    ladder.shifted(edit)
    edit.notes.append("The whole edit is at another depth.")


def first_indent_lost(edit: Scene) -> None:
    (hunk,) = edit.sent
    sign, line = hunk.rows[0]
    require(sign != "+" and indentation(line))
    _require_depth_is_known(edit, 0)
    hunk = hunk.spliced(0, 1, (sign, line.lstrip()))
    if sign == "-" and edit.format in BLOCKS:  # both strings were stripped, or neither
        at = len(hunk.signed("-"))
        require(hunk.signed("+") and indentation(hunk.rows[at][1]) == indentation(line))
        hunk = hunk.spliced(at, 1, ("+", hunk.rows[at][1].lstrip()))
    elif edit.format in BLOCKS:
        require(hunk.margins[0])
    edit.doubtful |= sign == "-" and edit.format not in BLOCKS
    edit.sent = [hunk]
    edit.notes.append("The first line has lost its indentation.")


def odd_depth(edit: Scene) -> None:
    (hunk,) = edit.sent
    at = edit.rng.choice(_context(hunk))
    line = hunk.rows[at][1]
    other = edit.rng.choice((edit.unit + line, line.removeprefix(edit.unit), " " + line))
    require(line.strip() and other != line)
    _require_depth_is_known(edit, at)
    edit.sent = [hunk.spliced(at, 1, (" ", other))]
    edit.notes.append(f"{line.strip()!r} is quoted at another depth.")


def _require_depth_is_known(edit: Scene, odd: int) -> None:
    """An indented line that is quoted rightly shows that the edit is neither shifted nor scaled."""
    rows = edit.sent[0].rows
    depths = [
        indentation(line)
        for at, (sign, line) in enumerate(rows)
        if at != odd and sign != "+" and line.strip()
    ]
    require(any(depths))
    edit.doubtful |= len(depths) < 2 or indentation(rows[odd][1]) not in depths


def _context(hunk: Hunk) -> list[int]:
    rows = [at for at, (sign, _) in enumerate(hunk.rows) if sign == " "]
    require(rows)
    return rows


def _quote(edit: Scene, at: int, size: int, line: str) -> None:
    (hunk,) = edit.sent
    require(oracle.gist(line) not in {oracle.gist(quoted) for _, quoted in hunk.rows})
    edit.sent = [hunk.spliced(at, size, (" ", line))]


def _neighbours(hunk: Hunk) -> object:
    """For an insertion, the context up to the nearest line with text on each side."""
    return None if hunk.signed("-") else oracle.neighbours(hunk)
