"""str_replace: one search and one replacement, in one text."""

from __future__ import annotations

from ._errors import HunkApplyError, PatchError
from ._hunk import Hunk, Place, Spliced
from ._locate.exact import only_match
from ._splice import splice


def apply_edit(
    content: str, search: str, replace: str, *, replace_all: bool = False, regex: bool = False
) -> str:
    """`content` with `search` replaced. It must match once, unless `replace_all` is set.

    `replace` is always literal, with `regex` too. Raises a `PatchError` that says why not.
    """
    if not (regex or replace_all or "\r" in content) and content[-1:] == "\n":
        # The commonest edit: one match, in which line endings and indentation play no part.
        at = only_match(content, search, replace)
        if at == 0 or (at > 0 and _is_plain(content, search, replace, at)):
            return f"{content[:at]}{replace}{content[at + len(search) :]}"
    return replaced(content, search, replace, replace_all, regex).text


def _is_plain(content: str, search: str, replace: str, at: int) -> bool:
    before = content[at - 1]
    if before == "\n" or search[-1] == "\n":
        return before == "\n"
    return before not in " \t" or not (replace[:1] in " \t" or "\n" in replace)


def find_block(content: str, search: str) -> tuple[int, int, str]:
    """The lines where `apply_edit` finds `search`, zero-based and end exclusive, and how."""
    if not search:
        raise PatchError("the text to find is empty")
    # The search with nothing of it kept, so that none of its lines is mere context.
    indent = search[: len(search) - len(search.lstrip())].rpartition("\n")[2]
    other = f"{indent}\0" + "\n" * search.endswith("\n")
    place = replaced(content, search, other + "\0" * (other == search), False, False).outcomes[0]
    assert isinstance(place, Place)
    last = content.count("\n", 0, min(place.end, len(content)) - 1)
    return place.line, max(last, place.line) + 1, place.strategy


def replaced(content: str, search: str, replace: str, replace_all: bool, regex: bool) -> Spliced:
    """The result has one outcome, a `Place`."""
    if regex:
        from ._locate.pattern import replace_pattern

        return replace_pattern(content, search, replace, replace_all)
    if search == replace:
        raise PatchError("the old and the new text are the same, so there is no edit to make")
    result = splice(content, [Hunk.literal(search, replace, replace_all)], "careful", 2)
    if isinstance(outcome := result.outcomes[0], HunkApplyError):
        raise outcome
    return result
