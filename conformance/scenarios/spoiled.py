"""Edits that have a place, but whose new text would spoil the file if written as it was sent.

An editor that takes its input literally writes them all, so they are scored as policy.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from random import Random

from ..case import Case, Edit, Format
from ..text import lines_of
from . import fairness, hunks, oracle, writing
from .draft import ALL, BLOCKS, Catalogue, Draft, draft
from .editing import comment, has_braces, is_comment, reworded, word
from .family import Sources, require
from .hunks import indentation, signed, spliced
from .ladder import trailing_space

FAMILIES, REFUSALS = Catalogue("solvable", 20), Catalogue("refuse", 20)
Spoil = Callable[[Random, list[str]], list[str]]
_CALLS: tuple[Format, ...] = ("str-replace", "whole-file")
_PROSE = (".md", ".rst", ".txt")  # where a fence or a list of `+` lines may well be meant
_REMARKS = (
    *("... as before ...", "\u2026", "... Rest wie gehabt ...", "... le reste ne change pas ..."),
    *("... \u5176\u4f59\u4ee3\u7801\u4e0d\u53d8 ...", "(other cases here...)"),
)


def _mended_or_refused(edit: Draft, given: str | Edit | None = None) -> Case:
    return edit.solved(given or edit.unnumbered(), "policy", may_refuse=True)


def _spoiled(spoil: Spoil, mark: str, rng: Random, sources: Sources, format: Format) -> Case:
    """`mark` is what the file must not have, for then the new text could be meant as it is."""
    code = [s for s in sources if mark not in s.text and not s.path.endswith(_PROSE)]
    require(code)
    edit = draft(rng, code, format, count=1, context=(0, 0), change="replace")
    (hunk,) = edit.meant
    require(len(hunk.new) > 1 and all(map(str.strip, hunk.new)) and mark not in "".join(hunk.new))
    if format != "whole-file":
        edit.send(signed("-", hunk.old) + signed("+", spoil(rng, hunk.new)))
        return _mended_or_refused(edit)
    content = "".join(spoil(rng, hunks.applied(edit.lines, [hunk])))
    call = {"name": "write_file", "arguments": {"path": edit.path, "content": content}}
    return _mended_or_refused(edit, json.dumps(call))


def _fenced(rng: Random, lines: list[str]) -> list[str]:
    return [rng.choice(("```\n", "```text\n")), *lines, "```\n"]


def _with_markup(rng: Random, lines: list[str]) -> list[str]:
    ends = ("</parameter>\n", "</parameter>\n</invoke>\n", "</new_string>\n", "</tool_call>\n")
    return [*lines, *lines_of(rng.choice(ends))]


def _with_signs(rng: Random, lines: list[str]) -> list[str]:
    return [f"+{line}" for line in lines]


def _with_gutter(rng: Random, lines: list[str]) -> list[str]:
    gutter = rng.choice(("{} | ", "{:>6}\t", "{:>6}\u2192"))
    return [gutter.format(number) + line for number, line in enumerate(lines, rng.choice((1, 14)))]


def _on_one_line(rng: Random, lines: list[str]) -> list[str]:
    require(len(lines) > 2)
    return ["\\n".join(line[:-1] for line in lines) + "\n"]


# Each way to spoil, what the file must lack, where it applies, and what its families are about.
_ENVELOPES: dict[str, tuple[Spoil, str, tuple[Format, ...], str]] = {
    "fence": (_fenced, "```", (*ALL, "whole-file"), "is wrapped in a code fence"),
    "markup": (_with_markup, "</", (*ALL, "whole-file"), "ends with a tool call's closing tags"),
    "signs": (_with_signs, "\n+", (*ALL, "whole-file"), "has a diff's `+` before every line"),
    "gutter": (_with_gutter, " | ", (*ALL, "whole-file"), "alone has a viewer's line numbers"),
    "escapes": (_on_one_line, "\\n", _CALLS, "alone has `\\n` for its line breaks"),
}
for _name, (_spoil, _mark, _formats, _how) in _ENVELOPES.items():
    _make = partial(_spoiled, _spoil, _mark)
    FAMILIES.add(f"{_name}-in-content", _formats, _make, f"The new text {_how}.")


@REFUSALS.drafted("ellipsis-remark", *ALL, "whole-file", count=1, context=(3, 4), change="replace")
def _ellipsis_remark(rng: Random, edit: Draft) -> Case:
    """Real code would give way to a remark with an ellipsis, in any language or kind of comment."""
    (hunk,), words = edit.meant, rng.choice(_REMARKS)
    first, *rest = hunk.old
    require(sum(line.lstrip()[:1].isalpha() for line in rest) >= 4)  # code, not comments
    remark = comment(edit.path, words)
    if edit.path.endswith(".md"):
        remark = f"<!-- {words} -->\n"
    elif has_braces(edit.path) and rng.random() < 0.6:
        remark = f"{{/* {words} */}}\n" if edit.path.endswith("sx") else f"/* {words} */\n"
    added = [reworded(rng, first), indentation(rest[-1]) + remark]
    edit.send(signed("-", hunk.old) + signed("+", added))
    if edit.format != "whole-file":
        return edit.refused(edit.unnumbered(), "policy")
    text = "".join(hunks.applied(edit.lines, edit.sent))
    return edit.refused(writing.whole_in_tags(edit.path, text), "policy")


@REFUSALS.drafted("splits-a-word", *BLOCKS, count=1, context=(0, 0), change="replace")
def _splits_a_word(rng: Random, edit: Draft) -> Case:
    """The search ends in a word or number that has since grown longer in the file."""
    (hunk,) = edit.meant
    last = hunk.old[-1][:-1]
    require(last[-1:].isalnum() and last.isascii() and hunk.new[-1].strip())
    require(not hunk.new[-1].endswith(last.split()[-1] + "\n"))
    edit.lines[hunk.end - 1] = last + ("0\n" if last[-1].isdigit() else "ing\n")
    call = Edit(edit.path, "".join(hunk.old)[:-1], "".join(hunk.new)[:-1])
    return edit.refused(call if edit.format == "str-replace" else None, "policy")


@FAMILIES.drafted("joins-lines", "str-replace", change="replace")
def _joins_lines(rng: Random, edit: Draft) -> Case:
    """The old text ends with a line break and the new text does not."""
    (hunk,) = edit.meant
    require(hunk.end < len(edit.lines) and edit.lines[hunk.end].strip())
    return _mended_or_refused(edit, Edit(edit.path, "".join(hunk.old), "".join(hunk.new)[:-1]))


@FAMILIES.drafted("echoes-neighbours", *ALL, count=1, context=(0, 0), change="replace")
def _echoes_neighbours(rng: Random, edit: Draft) -> Case:
    """The new text repeats the lines around it, or the whole file, which the edit did not quote."""
    (hunk,), lines = edit.meant, edit.lines
    sizes = rng.choice(((3, 0), (0, 3), (3, 3), (len(lines), len(lines))))
    echoed = hunk.widened(lines, *sizes)
    require(sum(map(oracle.is_wordy, echoed.signed(" "))) >= 3 and len(lines) < 200)
    require(not any(line.startswith(("===", "<<<", ">>>", "...")) for line in echoed.new))
    edit.send(signed("-", hunk.old) + signed("+", echoed.new))
    return _mended_or_refused(edit)


@FAMILIES.family("breaks-python", *ALL)
def _breaks_python(rng: Random, sources: Sources, format: Format) -> Case:
    """The edit misquotes the file a little, and its new line alone has lost its indentation."""
    python = [source for source in sources if source.path.endswith(".py")]
    require(python)
    edit = draft(rng, python, format, count=1, change="insert")
    (hunk,) = edit.meant
    at, below = hunk.margins[0], hunk.rows[-hunk.margins[1]][1]
    require(indentation(below) == indentation(hunk.rows[at - 1][1]) and not is_comment(below))
    line = f"{word(rng)} = None\n"
    edit.mean(spliced(hunk.rows, at, len(hunk.signed("+")), ("+", indentation(below) + line)))
    edit.send(spliced(edit.meant[0].rows, at, 1, ("+", line)))
    texts = ("".join(hunks.applied(edit.lines, made)) for made in ([], edit.meant, edit.sent))
    require([fairness.parses(text.encode()) for text in texts] == [True, True, False])
    trailing_space(edit)
    require(fairness.parses(edit.before[edit.path].encode()))  # a space may follow a backslash
    return _mended_or_refused(edit)
