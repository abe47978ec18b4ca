"""str_replace: one search and one replacement, in one text."""

from __future__ import annotations

import re
from bisect import bisect_left

from ._errors import HunkApplyError, PatchError
from ._locate.placeholders import refuse_placeholder, stand_in
from ._model import Hunk, Place
from ._splice import Spliced, splice
from ._text import BOM, ending_at, with_ending

Span = tuple[int, int]


def apply_edit(
    content: str, search: str, replace: str, *, replace_all: bool = False, regex: bool = False
) -> str:
    """`content` with `search` replaced. It must match once, unless `replace_all` is set.

    `replace` is always literal, with `regex` too. Raises a `PatchError` that says why not.
    """
    if not (regex or "\r" in content) and content[-1:] == "\n" and search != replace:
        # The commonest edit: one match, in which line endings play no part.
        at = content.find(search)
        if at == 0 or (at > 0 and (search[-1] != "\n" or content[at - 1] == "\n")):
            if content.find(search, at + 1) < 0 and not stand_in(search, replace):
                return f"{content[:at]}{replace}{content[at + len(search) :]}"
    return replaced(content, search, replace, replace_all, regex).text


def find_block(content: str, search: str) -> tuple[int, int, str]:
    """The lines where `apply_edit` finds `search`, zero-based and end exclusive, and how."""
    if spans := _literal(content, search, _means_lines(search), False):
        start, end = _only(content, spans)
        strategy = "exact" if content[start:end] == search else "line-endings"
    else:
        lines = search if search[-1:] in "\n" else search + "\n"
        if not search:
            raise PatchError("the text to find is empty")
        place = _by_lines(content, Hunk.block(lines, "")).outcomes[0]
        assert isinstance(place, Place)
        start, end, strategy = place.start, min(place.end, len(content)), place.strategy
    first = content.count("\n", 0, start)
    return first, first + content.count("\n", start, end - 1) + 1, strategy


def replaced(content: str, search: str, replace: str, replace_all: bool, regex: bool) -> Spliced:
    if search == replace and not regex:
        raise PatchError("the old and the new text are the same, so there is no edit to make")
    if regex:
        spans = _by_pattern(content, search)
    else:
        whole_lines = _means_lines(search) and search != replace + "\n"
        spans = _literal(content, search, whole_lines, replace_all)
        if replace_all and (not spans or (whole_lines and content.count(search[:-1]) > len(spans))):
            from ._locate.blocks import place_everywhere

            loose = place_everywhere(content, Hunk.block(*_as_lines(search, replace)))
            if len(loose) > 1:
                return _made(content, loose)
            if whole_lines and not loose:
                if spans := _ends_of_lines(content, search):
                    replace = replace.removesuffix("\n")
    if not spans:
        return _by_lines(content, Hunk.block(*_as_lines(search, replace)))
    start, end = spans[0] if replace_all else _only(content, spans)
    refuse_placeholder(content[start:end], replace)
    # An edit that spells out carriage returns means the line endings that it shows.
    as_given = "\n" not in replace or "\r" in replace or "\r" in search or "\r" not in content
    places = []
    for start, end in spans:
        text = replace if as_given else with_ending(replace, ending_at(content, start))
        places.append(Place(start, end, text, 0, 0))
    return _made(content, places)


def _made(content: str, places: list[Place]) -> Spliced:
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


def _means_lines(search: str) -> bool:
    return search[-1:] == "\n" and not search.isspace()


def _literal(content: str, search: str, whole_lines: bool, replace_all: bool) -> list[Span]:
    """Where the search stands as it is."""
    if not search:
        return []
    if whole_lines and content[-1:] != "\n" and content.endswith(search[:-1]):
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
        fits = not whole_lines or at == 0 or content[at - 1] in ("\n", BOM)
        if fits:
            spans.append((at, at + len(search)))
        at = content.find(search, at + (len(search) if apart and fits else 1))
    return spans


def _by_pattern(content: str, pattern: str) -> list[Span]:
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise PatchError(f"the search is not a regular expression: {error}") from None
    # The pattern sees neither a BOM nor the CR of a line ending, unless it speaks of them.
    skip = int(content[:1] == BOM and BOM not in pattern and "feff" not in pattern.lower())
    text = content[skip:]
    crlfs = () if "\r" in pattern or "\\r" in pattern else re.finditer("\r\n", text)
    gone = [found.start() - count for count, found in enumerate(crlfs)]
    matches = compiled.finditer(text.replace("\r\n", "\n") if gone else text)

    def real(at: int) -> int:
        return skip + at + bisect_left(gone, at)

    if spans := [(real(found.start()), real(found.end())) for found in matches]:
        return spans
    from ._locate.explain import no_match
    from ._source import Source

    raise no_match(Source(content), pattern, None, "the pattern matches nothing")


def _as_lines(search: str, replace: str) -> tuple[str, str]:
    """Taken as whole lines, a search can climb the ladder."""
    if search[-1:] not in "\n":
        return search + "\n", replace + "\n"
    return search, replace + "\n" if search and replace[-1:] not in "\n" else replace


def _by_lines(content: str, block: Hunk) -> Spliced:
    result = splice(content, [block], "careful", 2)
    if isinstance(outcome := result.outcomes[0], HunkApplyError):
        raise outcome
    if outcome is None:
        raise PatchError("the text to replace is not in the file")
    return result


def _ends_of_lines(content: str, search: str) -> list[Span]:
    """Where a search for whole lines stands as the end of one, less its line ending."""
    from ._locate.blocks import keeps_words

    spans = _literal(content, search[:-1], False, True)
    ending = re.compile(r"\r?\n|\Z")
    return [
        span for span in spans if ending.match(content, span[1]) and keeps_words(content, *span)
    ]
