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
    above = "\n" * (text[start - 1 : start] not in "\n")
    return above + added + "\n" * (added[-1] != "\n" and end < len(text))


def inside_line(source: Source, hunk: Hunk, start: int, end: int) -> tuple[int, int, str]:
    """A block that starts or ends inside a line adds no line break there. It may be a string."""
    text = source.text
    old, new = (with_ending(without_ending(side), "\n") for side in (hunk.old, hunk.new))
    if hunk.kind != LITERAL and new.count("\n") > old.count("\n"):
        first, *_, last = old.split("\n") if "\n" in old else ("\0", "\0")
        breaks_above = text[line_start(text, start) : start].strip() and not new.startswith(first)
        breaks_below = text[end : line_end(text, end)].strip() and not new.endswith(last)
        if breaks_above or breaks_below or "\n" not in old:
            raise Unclear("it matches only inside a line, and would break that line in two")
    return start, end, with_ending(new, source.ending_at(start))


def is_shifted(text: str, hunk: Hunk, start: int, end: int) -> bool:
    """Whether a literal match that starts in a line's indentation means the line, at less depth."""
    margin = text[max(start - _WIDEST_MARGIN, 0) : start].rpartition("\n")[2]
    if not margin.isspace() or text[end - 1 : line_end(text, end - 1)][1:].strip():
        return False
    (old, *olds), (new, *news) = (side.rstrip().split("\n") for side in (hunk.old, hunk.new))
    if not (old.strip() and new.strip()):
        return False
    sent = indent_of(old)
    real = margin + sent
    later, earlier = ([indent_of(line) for line in side if line.strip()] for side in (news, olds))
    if indent_of(new) == real:  # the new text may have the indentation that the old has lost
        if earlier and later:
            return min(later) == min(earlier) and hunk.new.lstrip() != hunk.old.lstrip()
        return not earlier and not later and old.strip() != new.strip()
    if earlier and sent and sent not in earlier and later[:1] == [sent]:
        return old == new  # a line is added beside the first, and is indented like it
    if earlier or not later or min(later) < sent or adds_definition(hunk):
        return False
    # As sent, the new lines end the block. That is plainly wrong if the block goes on after them.
    following = text[end - 1 : end + 400].partition("\n")[2].lstrip("\r\n")
    goes_on = following.startswith(real) and later[-1] < real
    if opens_block(new.strip()) and (sent or (later[0] and min(later) < real)):
        return later[0] <= real
    if not sent:
        return goes_on and news[0][:1].isalpha() and not opens_block(news[0].strip())
    if later[0] < real and not goes_on:
        raise Unclear(
            "it starts inside a line's indentation, so the depth of the new lines is open"
        )
    return later[0] < real


def adds_definition(hunk: Hunk) -> bool:
    """Whether one line is followed by a definition, which is at the depth that it was sent at."""
    first, _, rest = hunk.new.replace("\r", "").partition("\n\n")
    return "\n" not in first + hunk.old.strip() and starts_definition(rest.lstrip())
