"""Spots a hunk that a tool or a token limit has damaged, which would otherwise be misread."""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._model import FilePatch
from ..._text import compiled, imbalance, line_end, line_start
from ..marks import is_a_sentence
from .unified import Counts, counts_of

_WORD_DIFF = r"(?m)^(?![-+]).*?(?:\[-.{0,200}?-\]|\{\+.{0,2000}?\+\})"
_GLUED_HEADER = r"(?m)^[-+ ].*[^-\s]--- \S.*\n\+\+\+ \S.*\n\Z"
_END_OF_A_WRAPPER = r"(?:[A-Z]+|</?[\w-]+>)\s*?(?:\n|\Z)"
# What tools and Markdown may put directly after a diff.
_REMARK = (
    r"(?:Common subdirectories|base-commit|prerequisite-patch-id|Signed-off-by): |Files .* differ"
    r"|=== |Last updated|[#>*_]"
)
_OUR_REPORT = r"(?m)^applied \d+/\d+$"  # which `purepatch --diff` prints after the diff
# What shows that more was to follow in git's header, or after it. e69de29 is an empty file's hash.
_PROMISES_MORE = (
    r"\n(?:similarity index \d\d?%|index 0+\.\.(?!e69de29)|new mode \d+\nindex "
    r"|old mode \d+\s*\Z|\+\+\+ .*\Z)"
)
_HALF_A_HEADER = r"(?:-{1,3}|--- .*\n?\+{0,3}|@|[a-z ]{1,20})\Z"
_WRAPPING_WIDTH = 68  # mailers wrap at 72 or a little more
_WRAPPED = (
    "this line has no prefix, and looks like the tail of a wrapped line; "
    "join it to the line above, or set it apart with an empty line"
)
_GLUED = (
    "two lines of this hunk are glued together, as difflib prints a last line that has no "
    "newline; end it with one, and with '\\ No newline at end of file'"
)


def refuse_damage(text: str, start: int, end: int, stop: int, counts: Counts) -> None:
    """The hunk's lines are from `start` to `end`, and nothing else begins before `stop`."""
    body, rest = text[start:end], text[end:stop]
    old, new = counts_of(body)
    is_word_diff = not re.search(r"(?m)^[-+]", body) and bool(re.search(_WORD_DIFF, body + rest))
    if counts and counts != (old, new):
        is_word_diff = is_word_diff or (body + rest).count("\n~\n") >= max(counts[0], 1)
        if rest and not body.endswith("\n\n") and not re.match(_END_OF_A_WRAPPER, rest):
            sizes = [each.rstrip("\n").count("\n") + 1 for each in (rest, rest.split("\n\n")[0])]
            if old == counts[0] and counts[1] - new in sizes:  # just the new lines that it lacks
                why = "the hunk's counts take in this line; start it with '+', or correct them"
                raise unreadable(why, text, end)
        # A line without a prefix is context, unless the counts are right without it.
        tails = [start + each.start() for each in re.finditer(r"(?m)^[^-+ \\\r\n]", body)]
        are_right_without = tails and counts == (old - len(tails), new - len(tails))
        if are_right_without and _had_no_room(text, tails[0]):
            raise unreadable(_WRAPPED, text, tails[0])
    if is_word_diff:
        raise unreadable("this is a word diff; make it without --word-diff", text, start)
    if counts != (old, new) and text.startswith("@@", end):
        if glued := re.search(_GLUED_HEADER, body):
            raise unreadable(_GLUED, text, start + glued.start())
    if rest and _is_a_wrapped_tail(text, end, stop) and not re.search(_OUR_REPORT, rest):
        raise unreadable(_WRAPPED, text, end)


def _is_a_wrapped_tail(text: str, end: int, stop: int) -> bool:
    """A line directly after the last added one is prose only if it reads as that."""
    above, line = text[line_start(text, end - 1) : end - 1], text[end : line_end(text, end)]
    if above[:1] != "+" or re.match(f"{_REMARK}|{_END_OF_A_WRAPPER}", line):
        return False
    is_prose = is_a_sentence(line)
    if text.startswith("@@", stop) and "\n\n" not in text[end:stop]:
        return not (is_prose and line.endswith(":\n"))  # only that leads up to the next hunk
    if is_prose:
        is_open = _had_no_room(text, end) and not above.rstrip().endswith(tuple(".;:)]}>'\""))
        return is_open or (len(above) > 40 and above[-1] == " " != above[-2])
    reads_on = re.match(r".*[;,'\")\]}]$" if len(above) < 40 else r".*[^:\n]$", line)
    return bool(reads_on) or _had_no_room(text, end)


def _had_no_room(text: str, tail: int) -> bool:
    """Whether the line before `tail` had no room for the tail's first word."""
    word = re.split(r"\s", text[tail : tail + 30])[0]
    return tail + len(word) - line_start(text, tail - 1) > _WRAPPING_WIDTH


def unglued(text: str, start: int, body: str, counts: Counts) -> str:
    """Where the old text has no final newline, difflib prints `-old+new` as one line."""
    (old, new), at = counts_of(body), body.rfind("\n-") + 1
    last = counts == (old, new + 1) and compiled(r"-(.*)\n(?:\+.*\n)*").fullmatch(body, at)
    cuts = [at + 1 + each.start() for each in re.finditer(r"(?<=\S)\+", last[1])] if last else []
    if len(cuts) > 1:
        raise unreadable(_GLUED, text, start + at)
    if not cuts:
        return body
    marker = "\\\n" if start + len(body) > len(text) else ""  # the new text has none either
    return f"{body[: cuts[0]]}\n\\\n{body[cuts[0] :]}{marker}"


def refuse_if_header_is_cut_off(text: str, start: int, end: int) -> None:
    """For an entry with no hunk, such as a rename, in a text that nothing closes."""
    is_cut = bool(compiled(_HALF_A_HEADER).match(text, end))
    if compiled(r"\s*\Z").match(text, end):
        header, word = text[start:end], text[text.rfind(" ") + 1 :]
        # With no newline after it, the last word must be a whole mode, hash or name.
        is_a_name = header.partition("\n")[0].endswith((f"/{word}", f" {word}"))
        is_whole = text[-1] == "\n" or is_a_name or re.fullmatch(r"1\d{5}|\w+\.\.\w{7,}", word)
        is_cut = not is_whole or bool(re.search(_PROMISES_MORE, header))
    if is_cut:
        why = "the patch is cut off in a file's header; send it whole, or inside a code fence"
        raise unreadable(why, text, start, "cut-off")


def refuse_if_cut_off(file: FilePatch, text: str) -> None:
    """For the entry that ends a text which nothing closes, so that only its counts can tell."""
    hunk, line, why = file.hunks[-1], text[text.rfind("\n") + 1 :], ""
    is_miscounted, last = "counts" in hunk.repairs, text.rstrip().rpartition("\n")[2]
    if last.startswith("@@"):
        # A cut would have left half a line, or a header like those before it.
        if line or last != "@@" or (not hunk.address.header and f"\n{text}".count("\n@@\n") > 1):
            why = "has no lines"
    elif (hunk.readings or is_miscounted) and line[-1:].isalnum() and sum(imbalance(line)) > 0:
        why = "does not agree with its counts, and ends mid-line"
    elif is_miscounted and hunk.address.header and not last.startswith("\\ "):
        _, old, _, new = hunk.ranges()
        is_short = hunk.old.count("\n") < old or hunk.new.count("\n") < new
        if not (hunk.removed or hunk.added) and (is_short or line):
            why = "stops before any change"
        elif is_short and line:
            why = "is short of its counts and ends mid-line"
        elif is_short and not hunk.trail.strip() and not text.endswith("\n \n"):
            why = "is short of its counts and stops on a changed line"
    if why:
        advice = "send it whole, with right counts or inside a code fence"
        why = f"the patch is cut off: its last hunk {why}; {advice}"
        raise unreadable(why, text, len(text) - 1, "cut-off")
