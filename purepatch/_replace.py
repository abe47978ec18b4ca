"""str_replace: one search and one replacement, in one text."""

from __future__ import annotations

from ._charset import refuse_damage
from ._edit import PLAIN, Editor
from ._errors import HunkApplyError, PatchError
from ._hunk import LITERAL, Hunk, Place, Spliced
from ._locate.blocks import plain_match
from ._look import is_unremarkable
from ._model import FilePatch
from ._options import Options
from ._splice import splice
from ._text import BOM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection


def apply_edit(
    content: str,
    search: str,
    replace: str,
    *,
    replace_all: bool = False,
    regex: bool = False,
    refuse: Collection[str] = (),
) -> str:
    """`content` with `search` replaced. It must match once, unless `replace_all` is set.

    `replace` is always literal, with `regex` too. Raises a `PatchError` that says why not.
    """
    # Most calls need only the first step of placing, and the editor's objects double their time.
    if not (regex or replace_all or refuse) and search != replace and _is_plain(content, replace):
        if match := plain_match(content, search, replace, LITERAL, True):
            at, old, new = match
            if is_unremarkable(content, search, replace, old != search):
                return f"{content[:at]}{new}{content[at + len(old) :]}"
    editor = Editor(Options(refuse=refuse)) if refuse else PLAIN
    return replaced(content, search, replace, replace_all, regex, editor).text


def _is_plain(content: str, new: str) -> bool:
    """Whether it has its final newline, is no notebook, and cannot be in another encoding."""
    is_ascii = content.isascii() and new.isascii() and "\x1b" not in content
    return is_ascii and content[-1:] == "\n" and content[0] != "{"


def replaced(
    content: str, search: str, replace: str, replace_all: bool, regex: bool, editor: Editor = PLAIN
) -> Spliced:
    if regex:
        return _pattern_replaced(content, search, replace, replace_all)
    if search == replace:
        raise PatchError(
            "the old and the new text are the same, so there is no edit to make", code="no-edit"
        )
    hunks = [Hunk.literal(search, replace, replace_all)]
    result = editor.edit(content, FilePatch(None, None, hunks))
    if isinstance(outcome := result.outcomes[0], HunkApplyError):
        raise outcome
    return result


def _pattern_replaced(content: str, pattern: str, new: str, replace_all: bool) -> Spliced:
    from ._locate.pattern import replace_pattern
    from ._look.placeholders import objection

    result = replace_pattern(content, pattern, new, replace_all)
    first = result.rounds[0][0]
    if error := objection(content[first.start : first.end], new, False):
        raise error
    refuse_damage(content, result.text, [Hunk.literal(pattern, new)])
    return result


def find_block(content: str, search: str) -> tuple[int, int, str]:
    """The lines where `apply_edit` finds `search`, zero-based and end exclusive, and how."""
    if not search:
        raise PatchError("the text to find is empty")
    # The search with nothing of it kept, so that none of its lines is mere context.
    indent = search[: len(search) - len(search.lstrip())].rpartition("\n")[2]
    other = "\n" * search.startswith(("\n", "\r\n")) + f"{indent}\0" + "\n" * search.endswith("\n")
    hunk = Hunk.literal(search, other + "\0" * (other == search))
    place = splice(content, [hunk], 2).outcomes[0]
    if isinstance(place, HunkApplyError):
        raise place
    assert isinstance(place, Place)
    end = place.end + len(BOM) * (content[:1] == BOM and BOM not in search)  # as `splice` hides it
    last = content.count("\n", 0, min(end, len(content)) - 1)
    return place.line, max(last, place.line) + 1, place.strategy
