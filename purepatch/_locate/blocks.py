"""The first step for blocks: those that match once, exactly or but for their left margin.

The walk stops at the first block that needs the rules. A property test holds it to what they give.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from .._hunk import LITERAL, Hunk, Place, Spliced
from .._look.neighbours import echo, rough_edge
from .._outline import opens_block
from .._text import NO_BREAK_SPACE, Ruler, fold, indent_of, line_start, only_match, starts_line
from .exact import may_be_made
from .found import Found

# Up to here, a scan and a copy of the text for each block cost less than splitting it into lines.
FEW_BLOCKS = 32

Match = tuple[int, str, str]  # an offset, the text that stands there, and what it is to become


def one_by_one(result: Spliced, blocks: Iterable[Hunk], max_fuzz: int) -> list[Place]:
    """Makes blocks in `result`, up to the first that does not plainly match once."""
    places: list[Place] = []
    text, ruler, last = result.text, Ruler(result.text), 0
    sought: list[str] = []
    for block in blocks:
        sent = block.removed
        if not is_simple(block) or sent in sought:  # it may be the same block, shown twice
            break
        sought.append(sent)
        is_loose = max_fuzz > 0 and not block.address.onward  # for Cline's, their order may tell
        if not (match := plain_match(text, sent, block.added, block.kind, is_loose)):
            break
        at, old, new = match
        if old != sent and places and sent in result.original:
            break  # it quotes lines that an earlier block has changed
        if at < last:  # the lines above the earlier places are about to change, so count them now
            for each in places:
                each.line = each.line
            ruler = Ruler(text)
        place = Found(at, at + len(old), new, at, ruler)
        if old != sent:
            place.strategy = "indentation"
        ruler.text = result.text = text = f"{text[:at]}{new}{text[place.end :]}"
        result.rounds.append([place])
        places.append(place)
        last = at
    return places


def is_simple(block: Hunk) -> bool:
    """Whether it asks for one change, at the one place that has its old text."""
    has_more = block.address.line is not None or block.replace_all or block.readings
    return not has_more and block.removed != block.added


def plain_match(text: str, old: str, new: str, kind: str, is_loose: bool) -> Match | None:
    """The one match of `old`, if it needs no rule. With `is_loose`, it may lack its margin."""
    if (at := only_match(text, old)) < 0:
        if not (indented := is_loose and behind_margin(text, old, new)):
            return None
        at, old, new = indented
    return (at, old, new) if is_plain(text, at, old, new, kind) else None


def is_plain(text: str, at: int, old: str, new: str, kind: str) -> bool:
    """Whether `new` can simply take the place of `old`, whose only match is at the offset `at`."""
    before, end = text[at - 1] if at else "\n", at + len(old)
    if not old or old[-1] == "\n":
        if before != "\n":
            return False  # it means whole lines
    elif kind != LITERAL or "\r" in text:
        return False
    elif before in " \t" and (new[:1] in " \t" or "\n" in new):
        return False  # it may start in a line's indentation, which the new lines would then need
    if NO_BREAK_SPACE in new or may_be_made(text, at, old, new):
        return False
    if kind == LITERAL and old and rough_edge(text, at, end, old, new, new):
        return False
    return not echo(text, at, end, new, old, kind)


def behind_margin(text: str, old: str, new: str) -> Match | None:
    """For a block that was sent without its left margin.

    None unless the searches would plainly find no rival, and the new lines only one depth.
    """
    both = old + new
    if "\t" in both or "\r" in both or " \n" in both or not both.isascii():
        return None
    olds, news = old.split("\n"), new.split("\n")
    filled, fresh = list(filter(None, olds)), set(news).difference(olds)
    if olds[-1] or news[-1] or len(filled) < 2 or not fresh:
        return None
    starts = {line[0] for line in filled}
    if starts == {" "} or "*" in starts:
        return None  # none is at the left edge, or a comment's star has lost more than the margin
    # Any rival would have this line too, be it a whole match or a place that has changed.
    kept = [line for line in filled if line in news]
    witness = max(kept or filled, key=len)
    if (at := only_match(fold(text), witness.lstrip())) < 0:
        return None
    start = line_start(text, at)
    margin = text[start:at].removesuffix(indent_of(witness))
    if margin[:2] != "  " or not margin.isspace():  # one space may be a diff's prefix
        return None
    if _has_unclear_line(olds, news, fresh, margin):
        return None
    number = olds.index(witness)
    olds, news = [x and margin + x for x in olds], [x and margin + x for x in news]
    start -= len("".join(olds[:number])) + number
    old, new = "\n".join(olds), "\n".join(news)
    if start < 0 or not text.startswith(old, start) or not starts_line(text, start):
        return None
    # If it is made already, its new lines stand beside those that it keeps.
    near = text[max(start - 2 * len(new), 0) : start + 2 * len(new)] if kept else text
    return None if max(fresh, key=len).lstrip() in fold(near) else (start, old, new)


def _has_unclear_line(olds: list[str], news: list[str], fresh: set[str], margin: str) -> bool:
    """Whether a `fresh` line may have the margin already, or may be inside a string."""
    for above, line in pairwise(["", *filter(None, news)]):
        if line in fresh:
            if line.count('"') % 2 or "`" in line or "<<" in line or "'''" in line:
                return True
            if (bare := line.removeprefix(margin)) != line:
                if bare in olds or (above not in fresh and _has_old_depth(bare, above, olds)):
                    return True
    return False


def _has_old_depth(line: str, above: str, olds: list[str]) -> bool:
    """Whether it is as deep as an old line beside it or, if `above` opens no block, as any."""
    peers = ["", *filter(None, olds)]
    if opens_block(above.strip()):
        peers = [above, *(below for each, below in pairwise(peers) if each == above)]
    return indent_of(line) in map(indent_of, peers)
