"""Edits that a careful reader can place with certainty, though their layout is not the file's."""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from ..case import Case, Edit, Format
from . import fairness, hunks, oracle, writing
from .draft import ALL, PATCHES, SIGNED, Catalogue, Draft, draft, is_plain
from .editing import comment, has_braces, is_comment, reworded
from .family import Sources, require
from .hunks import Hunk, indentation, signed, spliced
from .ladder import shows_its_unit

# If an edit has to be laid out anew and then breaks the file, nobody can tell whose fault that is.
FAMILIES = Catalogue("solvable", 20, fairness.keeps_syntax)
_ARGUMENTS = re.compile(r"(.*\w\([^()]*,) (\S.*\).*\n)")
_OPERATOR = re.compile(r"(?<=[\w)\]]) (=|:=|==|\+=|[+<>]) (?=[\w(])")


def _code(sources: Sources) -> Sources:
    """In other files, the spaces and breaks within a line may be content."""
    code = [s for s in sources if has_braces(s.path) or s.path.endswith(".py")]
    require(code)
    return code


def _outside_strings(edit: Draft) -> Draft:
    """Inside a long string, white space is content, and must be quoted exactly."""
    (hunk,) = edit.meant
    is_open = "".join(edit.lines[: hunk.start]).count('"""') % 2
    require(not is_open and '"""' not in "".join(hunk.old))
    return edit


def _is_bare_code(line: str) -> bool:
    return oracle.is_wordy(line) and not is_comment(line) and not re.search(r"""["'`#/\\]""", line)


def _line_for_line(rng: Random, sources: Sources, format: Format) -> Draft:
    """Each new line is as deep as the one that it replaces."""
    edit = draft(rng, sources, format, count=1, change="replace")
    old, new = (edit.meant[0].signed(sign) for sign in "-+")
    require([*map(indentation, old)] == [*map(indentation, new)] and all(map(str.strip, old + new)))
    return edit


@FAMILIES.family("indent-ragged", *ALL)
def _ragged(rng: Random, sources: Sources, format: Format) -> Case:
    """The quoted lines are indented at random, and each new line like the one that it replaces."""
    edit = _line_for_line(rng, sources, format)
    (hunk,) = edit.meant
    depths = [" " * rng.randint(0, 9) for _ in hunk.old]
    replaced, quoted = iter(depths[hunk.margins[0] :]), iter(depths)
    rows = [(s, next(replaced if s == "+" else quoted), line) for s, line in hunk.rows]
    edit.send((s, depth + line.lstrip() if line.strip() else line) for s, depth, line in rows)
    require(edit.sent != edit.meant)
    return edit.solved()


@FAMILIES.family("changes-flush", *ALL)
def _changes_flush(rng: Random, sources: Sources, format: Format) -> Case:
    """The changed lines have lost their indentation, and the lines around them have not."""
    edit = _line_for_line(rng, sources, format)
    require(any(map(indentation, edit.meant[0].signed(" "))))
    edit.misquote(str.lstrip, "-+")
    return edit.solved()


@FAMILIES.family("indent-block-comment", *ALL)
def _block_comment(rng: Random, sources: Sources, format: Format) -> Case:
    """The edit indents in another way than the file, beside the ` * ` lines of a comment."""
    edit = draft(rng, _code(sources), format, count=1, context=(2, 4))
    (hunk,), unit = edit.meant, edit.unit
    other = rng.choice([one for one in ("  ", "    ", "\t") if one != unit])
    level = re.compile(rf"((?:{unit})*)( \*|\S)")
    require(all(level.match(line) for _, line in hunk.rows if line.strip()))
    require(any(line.replace(unit, "").startswith(" *") for line in hunk.old))
    code = [(s, line) for s, line in hunk.rows if not line.lstrip().startswith("*")]
    require(any(s != "+" and indentation(line) for s, line in code))
    require(shows_its_unit(replace(hunk, rows=tuple(code))))
    edit.misquote(
        lambda line: level.sub(lambda m: m[1].replace(unit, other) + m[2], line, 1), " -+"
    )
    return edit.solved()


@FAMILIES.family("rewrapped", *ALL)
def _rewrapped(rng: Random, sources: Sources, format: Format) -> Case:
    """A statement is on one line in the edit and on two in the file, or the other way round."""
    edit = _outside_strings(draft(rng, _code(sources), format, count=1, context=(2, 3)))
    rows = edit.meant[0].rows
    calls = [
        (at, sign, found)
        for at, (sign, line) in enumerate(rows)
        if sign != "+" and _is_bare_code(line) and (found := _ARGUMENTS.fullmatch(line))
    ]
    require(calls)
    at, sign, call = rng.choice(calls)
    halves = [f"{call[1]}\n", f"{indentation(call[0])}{edit.unit * 2}{call[2]}"]
    wrapped = spliced(rows, at, 1, *signed(sign, halves))
    if sign == " " and rng.random() < 0.5:
        edit.send(wrapped)
    else:
        edit.mean(wrapped)
        edit.send(rows)
    return edit.solved()


@FAMILIES.family("formatter-spacing", *ALL)
def _formatter_spacing(rng: Random, sources: Sources, format: Format) -> Case:
    """In lines that do not change, the file and the edit align or space their words differently."""
    edit = _outside_strings(draft(rng, _code(sources), format, count=1))
    spacing = rng.choice((r"\1", r"   \1 "))

    def respaced(line: str) -> str:
        if not _is_bare_code(line):
            return line
        return _OPERATOR.sub(spacing, re.sub(r"(?<=\S)  +", " ", line))

    rng.choice((edit.misquote, edit.alter_file))(respaced, " ")
    return edit.solved()


@FAMILIES.drafted("shown-twice", *PATCHES, count=1)
def _shown_twice(rng: Random, edit: Draft) -> Case:
    """A reply shows its edit, and then again in its summary."""
    part = writing.fenced(edit.text())
    return edit.solved(f"This line is the cause.\n\n{part}\nSo the whole change is:\n\n{part}")


@FAMILIES.family("blank-beside-change", *ALL)
def _blank_beside_change(rng: Random, sources: Sources, format: Format) -> Case:
    """The context has a blank line that the file lacks, beside the change or at the file's end."""
    at_end = rng.random() < 0.3
    edit = draft(rng, sources, format, count=1, edge="end" if at_end else None)
    (hunk,) = edit.meant
    require(all(line.strip() for _, line in hunk.rows))
    size, (leading, trailing) = len(hunk.rows), hunk.margins
    at = size if at_end else rng.choice((leading, size - trailing))
    edit.send(spliced(hunk.rows, at, 0, (" ", "\n")))
    # Beside an insertion, it could as well be a new line that has lost its sign.
    return edit.solved(may_refuse=not at_end and not hunk.signed("-"))


@FAMILIES.drafted("trailing-header", *SIGNED)
def _trailing_header(rng: Random, edit: Draft) -> Case:
    """A bare `@@` follows the last hunk of a patch that is plainly whole."""
    if edit.format == "v4a":
        return edit.solved(writing.envelope(f"{writing.update(edit.path, edit.sent)}@@\n"))
    return edit.solved(writing.fenced(f"{edit.text()}@@\n", "diff"))


@FAMILIES.drafted("unprefixed-context", *SIGNED, count=1, context=(2, 4))
def _unprefixed_context(rng: Random, edit: Draft) -> Case:
    """A blank line of context and the line after it have both lost their leading space."""
    text = re.sub(r"(?m)^ \n (?=\w)", "\n", edit.text())
    require(text != edit.text())
    return edit.solved(text if edit.format == "v4a" else writing.fenced(text, "diff"))


@FAMILIES.drafted("hashed-gutters", *ALL, count=1)
def _hashed_gutters(rng: Random, edit: Draft) -> Case:
    """Every line was pasted with a viewer's label, such as `12:abc|`."""
    (hunk,) = edit.meant
    rows, number = [], hunk.start
    for sign, line in hunk.rows:
        number += sign != "+"
        label = "".join(rng.choices("abcdefghkqxz0123456789", k=3))
        rows.append((sign, f"{number}:{label}|{line}"))
    edit.send(rows)
    return edit.solved()


def _escaped(edit: Draft, escape: Callable[[str], str], mark: str) -> Case:
    """`mark` is nowhere in the edit that was meant, so undoing the escapes has one reading."""
    require(not any(re.search(mark, line) for _, line in edit.meant[0].rows))
    edit.misquote(escape, " -+")
    return edit.solved()


@FAMILIES.family("entities", *ALL)
def _entities(rng: Random, sources: Sources, format: Format) -> Case:
    """The edit has HTML entities, such as `&lt;`, where the file has the characters."""
    edit, quote = draft(rng, sources, format, count=1), rng.random() < 0.5
    return _escaped(edit, lambda line: html.escape(line, quote), r"&#?\w+;")


@FAMILIES.drafted("over-escaped", *ALL, count=1)
def _over_escaped(rng: Random, edit: Draft) -> Case:
    """The edit was escaped once too often: its quotes, and in a call perhaps its line breaks."""
    made = _escaped(edit, lambda line: line.replace('"', '\\"'), r"\\")
    if made.edit and rng.random() < 0.6:
        old, new = (
            x.replace("\n", "\\n").replace("\t", "\\t") for x in (made.edit.old, made.edit.new)
        )
        return replace(made, edit=Edit(edit.path, old, new))
    return made


@FAMILIES.drafted("unicode-form", *ALL, count=1)
def _unicode_form(rng: Random, edit: Draft) -> Case:
    """An accented letter is one character on one side, and a letter and an accent on the other."""
    rows = edit.meant[0].rows
    lines = [at for at, (sign, line) in enumerate(rows) if sign != "+" and "e" in line]
    require(lines and all(line.isascii() for _, line in rows))
    at = rng.choice(lines)
    sign, line = rows[at]
    held, quoted = (
        spliced(rows, at, 1, (sign, line.replace("e", accented, 1)))
        for accented in rng.sample(("\xe9", "e\u0301"), 2)
    )
    edit.mean(held)
    edit.send(quoted)
    return edit.solved()


@FAMILIES.family("comment-left-out", *ALL)
def _comment_left_out(rng: Random, sources: Sources, format: Format) -> Case:
    """The edit leaves out a comment that stands among the lines that it quotes."""
    edit = draft(rng, _code(sources), format, count=1, context=(2, 3))
    (hunk,) = edit.meant
    rows, (leading, trailing) = hunk.rows, hunk.margins
    # Nothing would say on which side of the comment an insertion belongs.
    beside = bool(hunk.signed("-"))
    gaps = [*range(1, leading + beside), *range(len(rows) - trailing + (not beside), len(rows))]
    at = rng.choice(gaps)
    require(rows[at][1].strip() and not any(is_comment(line) for _, line in rows))
    remark = [comment(edit.path, reworded(rng, "The order matters here."))]
    if has_braces(edit.path) and rng.random() < 0.4:
        remark = ["/*\n", f" * {remark[0][3:]}", " */\n"]
    depth = indentation(rows[at][1])
    edit.mean(spliced(rows, at, 0, *signed(" ", [depth + line for line in remark])))
    edit.send(rows)
    return edit.solved()


@FAMILIES.drafted("quotes-last-result", *PATCHES, count=1, context=(2, 3), change="replace")
def _quotes_last_result(rng: Random, edit: Draft) -> Case:
    """The second hunk's context shows lines as the first hunk leaves them."""
    (first,) = edit.meant
    between, at = hunks.applied(edit.lines, [first]), first.start + len(first.new) - 1
    require(oracle.is_wordy(between[at]))
    change = Hunk(at, (("-", between[at]), ("+", reworded(rng, between[at]))))
    second = change.widened(between, first.margins[1], 2)
    require(is_plain(second) and fairness.has_one_place(second, between))
    edit.meant = [first.trimmed(0, 1), replace(change, start=first.end - 1)]
    edit.sent = [first.trimmed(0, 1), second]
    require(fairness.has_one_place(edit.sent[0], edit.lines))
    return edit.solved(edit.unnumbered())
