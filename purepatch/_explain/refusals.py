"""The cause of a refusal, and what to send instead."""

from __future__ import annotations

from .._errors import HunkApplyError, NoMatchError
from .._source import Source
from .._text import clipped
from .closest import ABSENT, no_match

_LACKED = "the file lacks its context line {}"
_MARK_IT = "if that line is part of the change, send it as a changed line"
# By the name of the rule that objects. The others need no words of their own.
_OBJECTIONS = {
    "unprefixed-line": "the line {} has no prefix and is not in the file; if it is new, add a +",
    "lost-name": f"{ABSENT}: the line that names its place differs, {{}}",
    "skips-to-twin": f"{ABSENT} as sent: it skips the file's line {{}}",
    "insertion-adrift": f"{ABSENT}: it lacks {{}}, which the new lines are to go beside",
    "outside-heading": "the text to replace is not under its @@ heading, {}; correct the heading",
    "heading-is-gone": "its @@ heading, {}, is not in the file; correct the heading",
    "blanks-at-insertion": "the file's blank lines differ, and its other lines are too common",
    "out-of-order": f"{ABSENT}, in the order of the hunks",
    "between-changes": f"{_LACKED}, which stands between changed lines; {_MARK_IT}",
    "equals-removed": f"{_LACKED}, which is the same as a removed line, or like it; {_MARK_IT}",
    "touches-insertion": f"{_LACKED}, which touches added lines; {_MARK_IT}",
    "mends-neighbour": f"{_LACKED}, which ends otherwise there; {_MARK_IT}",
    "uses-new-word": f"{_LACKED}, which uses a word that the edit brings in; {_MARK_IT}",
    "skips-beside-change": "it skips the file's line {} beside a change; keep that or remove it",
    "lost-side": f"{_LACKED}, and has something else beside the change",
    "lost-first-line": f"{ABSENT}: its first line, {{}}, differs, and may name another place",
}


def objection(rule: str, line: str) -> str:
    return _OBJECTIONS.get(rule, ABSENT).format(f"`{clipped(line, 80)}`") + named(rule)


def named(rule: str) -> str:
    return f" (rule {rule})" if rule else ""


def skips(first: int, last: int) -> str:
    lines = f"line {first}" if first == last else f"lines {first} to {last}"
    return f"{ABSENT} as sent: it skips {lines} of the file"


def beside_twin(why: str, line: int) -> str:
    return f"{why}; line {line} has its old lines, but may be another place"


def already_applied(source: Source, start: int, end: int) -> NoMatchError:
    line = source.line_at(start) + 1
    reason = f"already applied: the new text is at line {line}; leave this edit out"
    error = NoMatchError(reason, code="already-applied")
    error.closest_line, error.closest_similarity = line, 1.0
    error.closest_text = source.text[start:end]
    return error


def lost_anchor(source: Source, anchors: tuple[str, ...], index: int) -> NoMatchError:
    which = f" {index + 1} of {len(anchors)}" if len(anchors) > 1 else ""
    where = "a line of the file under the anchor before it" if index else "a line of the file"
    why = f"its @@ anchor{which}, `{clipped(anchors[index].strip(), 80)}`, is not {where}"
    return no_match(source, anchors[index] + "\n", None, why)


def overlap(line: int | None, is_copy: bool) -> HunkApplyError:
    """Of two hunks, at a line that is counted from 1, or else of two blocks."""
    other = "block" if line is None else f"hunk, at line {line}"
    if is_copy:
        reason = f"it repeats an earlier {other}, and its text is in the file more than once"
        return HunkApplyError(f"{reason}; send it once for each place", code="overlap")
    return HunkApplyError(f"it overlaps an earlier {other}; merge the two into one", code="overlap")
