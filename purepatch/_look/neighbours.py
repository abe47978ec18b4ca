"""Looks at how a change meets the text on either side of it, which the edit did not quote."""

from __future__ import annotations

from .._errors import HunkApplyError
from .._hunk import DIFF, LITERAL, Hunk, Place
from .._text import clipped, compiled, indent_of, keys_of, line_end, line_start

# In these scripts, from Thai to Chinese, letters run together with no space between words.
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u2e80-\U0010ffff]"
_SIGHT = 2000  # characters of a line beside a change; a longer line is no code to echo
# Shorter repeats are ordinary: one line, or two closing brackets.
_ECHO_LINES, _ECHO_CHARACTERS = 3, 16


def objection(hunk: Hunk, text: str, place: Place) -> HunkApplyError | None:
    """Why `place` should not be made in `text`, if there is a reason."""
    start, end, new = place.start, place.end, place.text
    if hunk.kind == LITERAL and end > start:
        if error := rough_edge(text, start, end, hunk.removed, hunk.added, new):
            return error
    return echo(text, start, end, new, hunk.old, hunk.kind)


def rough_edge(
    text: str, start: int, end: int, old: str, new: str, written: str
) -> HunkApplyError | None:
    """For a match that need not be whole lines. `written` is `new` as it is put in the text."""
    before, after = text[start - 1] if start else "\n", text[end : end + 1] or "\n"
    has_clear_edges = before in "\n " and "\n" in (text[end - 1], after)
    if not has_clear_edges and (error := _split_word(text, start, end)):
        return error
    drops_last_break = old[-1] == "\n" and not new.endswith("\n")
    if drops_last_break or (old[0] in "\r\n" and before != "\n"):
        if error := _joined_lines(text, start, end, old, new):
            return error
    if before == "\n" and old[0] in " \t" and written and written[0] not in " \t\r\n":
        if text.startswith(old.partition("\n")[0], start):  # so it was quoted at its true depth
            return _lost_indentation(old, written)
    return None


def _is_in_word(text: str, at: int) -> bool:
    """Whether the position lies between two characters of one word or number."""
    left, right = text[at - 1 : at], text[at : at + 1]
    if not (left and right) or text[at - 2 : at - 1] == "\\":  # as after the "n" of "\nName"
        return False
    if right == ".":
        return left.isdigit() and text[at + 1 : at + 2].isdigit()
    if left == ".":
        return right.isdigit() and text[at - 2 : at - 1].isdigit()
    # An accent or a vowel sign is no letter, but Python lets it continue a name.
    pair = left + right
    return ("a" + pair).isidentifier() and (pair.isascii() or not compiled(_UNSPACED).search(pair))


def _split_word(text: str, start: int, end: int) -> HunkApplyError | None:
    for at in (start, end):
        if _is_in_word(text, at):
            line = text[max(line_start(text, at), at - 80) : min(line_end(text, at), at + 80)]
            return HunkApplyError(
                f"the old text matches only part of a word or number, in: {clipped(line.strip())}\n"
                "If that is the place, quote the whole word.",
                code="splits-word",
            )
    return None


def _joined_lines(text: str, start: int, end: int, old: str, new: str) -> HunkApplyError | None:
    if old.isspace():  # the line break is all that the edit is about
        return None
    left, right = text[line_start(text, start) : start], text[end : line_end(text, end)]
    joined = ""
    if old[-1] == "\n" and text[end - 1] == "\n" and right.strip():
        if (last := (left + new).rpartition("\n")[2]).strip():
            joined = last + right
    if old[0] in "\r\n" and text[start] in "\r\n" and left.strip():
        # A comma or a bracket there is meant for the end of the line above.
        if compiled(r"\s*[\w$@]|#|//").match(first := (new + right).partition("\n")[0]):
            joined = left + first
    if not joined:
        return None
    return HunkApplyError(
        "the new text lacks a line break that the old text has at its edge, "
        f"so two lines would be joined: {clipped(joined.strip())}\n"
        "Add the line break to the new text. To join the lines, quote both of them.",
        code="joins-lines",
    )


def _lost_indentation(old: str, new: str) -> HunkApplyError | None:
    """Some clients trim an argument, which takes the indentation off its first line alone."""
    olds, news = ([line for line in side.split("\n") if line.strip()] for side in (old, new))
    if len(olds) < 2 or len(news) < 2 or olds[0].split()[0] != news[0].split()[0]:
        return None
    depth = len(indent_of(olds[0]))
    if indent_of(olds[1]) != indent_of(news[1]) or len(indent_of(news[1])) < depth:
        return None
    return HunkApplyError(
        f"the new text's first line has lost its indentation, and the others have not: "
        f"{clipped(news[0])}\nIndent it. To move it alone, start both texts a line earlier.",
        code="lost-indentation",
    )


def echo(text: str, start: int, end: int, new: str, old: str, kind: str) -> HunkApplyError | None:
    """The model wrote out more of the file than it quoted in `old`, so lines would stand twice."""
    if len(new) <= _ECHO_CHARACTERS or "\n" not in new:
        return None
    is_no_longer = len(new) <= end - start + _ECHO_CHARACTERS
    if is_no_longer and new.count("\n") == text.count("\n", start, end):
        return None  # it changes line for line
    # Whole lines, since the change may start or stop inside one.
    top = text.rfind("\n", start - _SIGHT if start > _SIGHT else 0, start) + 1
    bottom = end
    if end and text[end - 1] != "\n":
        bottom = text.find("\n", end, end + _SIGHT) + 1 or len(text)
    if start - top > _SIGHT or bottom - end > _SIGHT:
        return None
    # An echo adds the nearest line from below the change, or from above it.
    for line in (
        text[bottom : bottom + 200].lstrip().partition("\n")[0].rstrip(),
        text[top - 200 if top > 200 else 0 : top].rstrip().rpartition("\n")[2].lstrip(),
    ):
        if line in new and line and new.count(line) > text.count(line, start, end):
            break
    else:
        return None
    written = keys_of(text[top:start] + new + text[end:bottom])
    replaced = keys_of(text[top:bottom])
    sight = 2 * len(new)
    below, above = keys_of(text[bottom : bottom + sight]), keys_of(text[max(top - sight, 0) : top])
    runs = [
        _overlap(written[::-1], replaced[::-1], above[::-1])[::-1],
        _overlap(written, replaced, below) or _restated(written, replaced, below),
    ]
    # A model that quoted those lines as context has seen them, and means the repeat.
    quoted = "\n".join(keys_of(old)) if any(runs) else ""
    lines = [line for run in runs if "\n".join(run) not in quoted for line in run]
    if len(set(lines)) < 2 or len("".join(set(lines))) < _ECHO_CHARACTERS:
        return None
    how = "context" if kind == DIFF else "part of both texts"
    return HunkApplyError(
        "the new text repeats lines that stand next to the old text, so the file would have them "
        f"twice, from: {clipped(lines[0])}\n"
        f"Quote all the lines that are replaced. To repeat them, quote them as {how}.",
        code="duplicates",
    )


def _overlap(written: list[str], replaced: list[str], beyond: list[str]) -> list[str]:
    """The longest run of lines that ends `written` and starts `beyond`."""
    if not beyond or (replaced and written[-len(replaced) :] == replaced):
        return []
    for at in range(max(len(written) - len(beyond), 0), len(written)):
        if written[at] == beyond[0] and written[at:] == beyond[: len(written) - at]:
            return written[at:]
    return []


def _restated(written: list[str], replaced: list[str], below: list[str]) -> list[str]:
    """The start of a body that follows its opening line, in the new text as well as below it."""
    body = below[:_ECHO_LINES]
    if not (replaced and written) or replaced[-1][-1] not in ":{" or written[-1][-1] in ":{":
        return []
    if len(body) == _ECHO_LINES and "\n".join(body) in "\n".join(written):
        return body
    kept = [line for line in below[: len(written)] if line in written]  # some may be reworded
    return kept if kept[:1] == body[:1] and 2 * len(kept) > len(written) else []


def repeats_the_file(text: str, hunk: Hunk) -> HunkApplyError | None:
    """A whole new file that is sent as an insertion would leave the old one beside it."""
    quoted, written = set(keys_of(hunk.old)), set(keys_of(hunk.new))
    lines = keys_of(text)
    if not lines or (lines[0] in quoted and hunk.new.endswith(hunk.old)):
        return None  # something like the file is put above it
    if hunk.kind != DIFF and lines[-1] in quoted and hunk.new.startswith(hunk.old):
        return None  # or below it
    staying = [key for key in dict.fromkeys(lines) if key not in quoted]
    repeated = [key for key in staying if key in written]
    if len(repeated) < _ECHO_LINES or len("".join(repeated)) < _ECHO_CHARACTERS:
        return None
    repeats_most = lines[0] in written and 3 * len(repeated) >= 2 * len(staying)
    if not repeats_most or len(quoted) > len(staying):
        return None
    return HunkApplyError(
        "the new text repeats most of the file, which would then have those lines twice\n"
        "Send only the lines that change. To add a copy, quote the file's lines as unchanged.",
        code="duplicates",
    )
