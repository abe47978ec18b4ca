"""Makes a hunk's change on text that matches it byte for byte, or but for its line endings."""

from __future__ import annotations

from .._hunk import DIFF, LITERAL, Hunk
from .._outline import opens_block, starts_definition
from .._source import Source
from .._text import ending_at, indent_of, line_end, line_start, with_ending, without_ending
from . import Unclear

_WIDEST_MARGIN = 400  # so that a minified line is not searched for its start at each match


def replaced(source: Source, hunk: Hunk, start: int, end: int) -> tuple[int, int, str] | None:
    """The offsets of what changes, and what it becomes. None if the match is a loose one."""
    text, lead, removed, added = source.text, hunk.lead, hunk.removed, hunk.added
    found, old = text[start:end], hunk.old
    if found != old:
        ending = ending_at(found, 0)
        if found != with_ending(old, ending):
            return None
        lead, removed, added = (with_ending(part, ending) for part in (lead, removed, added))
    elif hunk.kind == LITERAL and "\n" in added and "\r" not in old + added:
        # An edit that spells out carriage returns means the line endings that it shows.
        added = added.replace("\n", source.ending_at(start))
    start += len(lead)
    end = start + len(removed)
    return start, end, on_own_lines(text, start, end, added) if hunk.kind == DIFF else added


def on_own_lines(text: str, start: int, end: int, added: str) -> str:
    """A diff's added lines, with the line breaks that keep them from running into others."""
    if not added:
        return added
    if start and text[start - 1] != "\n":
        added = "\n" + added
    return added + "\n" if added[-1] != "\n" and end < len(text) else added


def inside_line(source: Source, hunk: Hunk, start: int, end: int) -> tuple[int, int, str]:
    """A block that starts or ends inside a line adds no line break there. It may be a string."""
    text = source.text
    old, new = (with_ending(without_ending(side), "\n") for side in (hunk.old, hunk.new))
    if hunk.kind != LITERAL and new.count("\n") > old.count("\n"):
        first, last = old.partition("\n")[0], old.rpartition("\n")[2]
        breaks_above = text[line_start(text, start) : start].strip() and not new.startswith(first)
        breaks_below = text[end : line_end(text, end)].strip() and not new.endswith(last)
        if "\n" not in old or breaks_above or breaks_below:
            raise Unclear("it matches only inside a line, and would break that line in two")
    return start, end, with_ending(new, source.ending_at(start))


def is_shifted(text: str, hunk: Hunk, start: int, end: int) -> bool:
    """Whether a literal match that starts in a line's indentation means the line, at less depth.

    If `go()` is indented in the file, `go()` and `stop()` in its place should both be.
    """
    margin = text[max(start - _WIDEST_MARGIN, 0) : start].rpartition("\n")[2]
    if not margin.isspace() or text[end : line_end(text, end - 1)].strip():
        return False
    (old, *olds), (new, *news) = (side.rstrip().split("\n") for side in (hunk.old, hunk.new))
    if not (old.strip() and new.strip()):
        return False
    # The first line's indent as it was sent and in the file, and those of each side's other lines.
    sent, real = indent_of(old), margin + indent_of(old)
    old_rest, new_rest = ([indent_of(x) for x in side if x.strip()] for side in (olds, news))
    if indent_of(new) == real:  # the new text may have the indentation that the old has lost
        if old_rest and new_rest:
            return min(new_rest) <= min(old_rest) and hunk.new.lstrip() != hunk.old.lstrip()
        return not old_rest and not new_rest and old.strip() != new.strip()
    if old_rest:  # they match exactly, so only a line that is added beside the first can be off
        return old == new and new_rest[:1] == [sent] and sent not in ("", *old_rest)
    if not new_rest or min(new_rest) < sent or adds_definition(hunk):
        return False
    if opens_block(new.strip()) and (sent or (new_rest[0] and min(new_rest) < real)):
        return new_rest[0] <= real  # as sent, its body would be no deeper than itself
    # As sent, shallow new lines end the block. That is plainly wrong if it goes on after them.
    following = text[end - 1 : end + _WIDEST_MARGIN].partition("\n")[2].lstrip("\r\n")
    goes_on = following.startswith(real) and new_rest[-1] < real
    if not sent:
        return goes_on and news[0][:1].isalpha() and not opens_block(news[0].strip())
    if new_rest[0] < real and not goes_on:
        raise Unclear(
            "it starts inside a line's indentation, so the depth of the new lines is open"
        )
    return new_rest[0] < real


def adds_definition(hunk: Hunk) -> bool:
    """Whether it adds a blank line and a definition after one line. That has its true depth."""
    first, _, rest = hunk.new.replace("\r", "").partition("\n\n")
    return "\n" not in first + hunk.old.strip() and starts_definition(rest.lstrip())
