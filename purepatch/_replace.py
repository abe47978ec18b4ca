"""str_replace: one search and one replacement, in one text."""

from __future__ import annotations

import re

from ._errors import AmbiguousMatchError, HunkApplyError, PatchError
from ._locate.placeholders import refuse_placeholder, stand_in
from ._model import Hunk, Place
from ._splice import Spliced, splice
from ._text import ending_at, with_ending

Span = tuple[int, int]


def apply_edit(
    content: str, search: str, replace: str, *, replace_all: bool = False, regex: bool = False
) -> str:
    """`content` with `search` replaced. It must match once, unless `replace_all` is set.

    `replace` is always literal, with `regex` too. Raises a `PatchError` that says why not.
    """
    if not (regex or replace_all) and (at := _one_plain_match(content, search, replace)) >= 0:
        if not stand_in(search, replace):
            return f"{content[:at]}{replace}{content[at + len(search) :]}"
    return replaced(content, search, replace, replace_all, regex).text


def _one_plain_match(content: str, search: str, replace: str) -> int:
    """The offset of the search, if it stands once and line endings play no part. Otherwise -1."""
    if "\r" in content or content[-1:] != "\n" or search == replace:
        return -1
    at = content.find(search)
    if at < 0 or (at and search[-1] == "\n" != content[at - 1]):
        return -1
    return at if content.find(search, at + 1) < 0 else -1


def find_block(content: str, search: str) -> tuple[int, int, str]:
    """The lines where `apply_edit` finds `search`, zero-based and end exclusive, and how."""
    if spans := _literal(content, search, False):
        start, end = _only(content, spans)
        strategy = "exact" if content[start:end] == search else "line-endings"
    else:
        lines = search if search[-1:] in "\n" else search + "\n"
        place = _by_lines(content, [Hunk.block(lines, "")]).outcomes[0]
        if not isinstance(place, Place):
            raise PatchError("the text to find is empty")
        start, end, strategy = place.start, min(place.end, len(content)), place.strategy
    first = content.count("\n", 0, start)
    return first, first + content.count("\n", start, end - 1) + 1, strategy


def replaced(content: str, search: str, replace: str, replace_all: bool, regex: bool) -> Spliced:
    if search == replace and not regex:
        raise PatchError("the old and the new text are the same, so there is no edit to make")
    spans = _by_pattern(content, search) if regex else _literal(content, search, replace_all)
    if not spans:
        return _loosely(content, search, replace, replace_all)
    start, end = spans[0] if replace_all else _only(content, spans)
    refuse_placeholder(content[start:end], replace)
    # An edit that spells out carriage returns means the line endings that it shows.
    as_given = "\n" not in replace or "\r" in replace or "\r" in search or "\r" not in content
    places = []
    for start, end in spans:
        text = replace if as_given else with_ending(replace, ending_at(content, start))
        places.append(Place(start, end, text, 0, 0))
    result = Spliced(content)
    result.make(places)
    return result


def _only(content: str, spans: list[Span]) -> Span:
    if len(spans) > 1:
        from ._locate.explain import ambiguous
        from ._source import Source

        source = Source(content)
        raise ambiguous(source, source.some(start for start, _ in spans))
    return spans[0]


def _literal(content: str, search: str, replace_all: bool) -> list[Span]:
    """Where the search stands as it is. One that ends in a newline has to start a line."""
    if not search:
        return []
    whole_lines = search[-1] == "\n"
    if whole_lines and content[-1:] != "\n" and content.endswith(search[:-1]) and search != "\n":
        return []  # the last line may be one of its places, and needs its ending supplied
    spans = _spans(content, search, whole_lines, replace_all)
    if "\n" in search and "\r" not in search and "\r" in content:
        spans = [span for span in spans if content[span[0] - 1 : span[0] + 1] != "\r\n"]
        if replace_all or not spans:
            crlf = search.replace("\n", "\r\n")
            spans = sorted(spans + _spans(content, crlf, whole_lines, replace_all))
    return spans


def _spans(content: str, search: str, whole_lines: bool, apart: bool) -> list[Span]:
    spans = []
    at = content.find(search)
    while at >= 0:
        fits = not whole_lines or at == 0 or content[at - 1] == "\n"
        if fits:
            spans.append((at, at + len(search)))
        at = content.find(search, at + (len(search) if apart and fits else 1))
    return spans


def _by_pattern(content: str, pattern: str) -> list[Span]:
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise PatchError(f"the search is not a regular expression: {error}") from None
    if spans := [found.span() for found in compiled.finditer(content)]:
        return spans
    from ._locate.explain import no_match
    from ._source import Source

    raise no_match(Source(content), pattern, None, "the pattern matches nothing")


def _loosely(content: str, search: str, replace: str, replace_all: bool) -> Spliced:
    """Takes the search as whole lines, which lets it climb the ladder."""
    if search[-1:] not in "\n":
        search, replace = search + "\n", replace + "\n"
    elif search and replace[-1:] not in "\n":
        replace += "\n"
    try:
        return _by_lines(content, [Hunk.block(search, replace)])
    except AmbiguousMatchError as error:
        if not replace_all:
            raise
        return _by_lines(content, [Hunk.block(search, replace, n - 1) for n in error.locations])


def _by_lines(content: str, blocks: list[Hunk]) -> Spliced:
    result = splice(content, blocks, "careful", 2)
    for outcome in result.outcomes:
        if isinstance(outcome, HunkApplyError):
            raise outcome
    return result
