"""The errors. Each carries its facts as attributes, so that nobody parses a sentence."""

from __future__ import annotations

from ._text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ._explain.ambiguity import Alternative

NOT_EMPTIED = "the patch deletes the file, but the file has lines that the patch does not show"


class PatchError(Exception):
    """The edit was not made. `str()` says why, in words fit for a model or a terminal."""

    code = "bad-argument"  # one of `_vocabulary.CODES`

    def __init__(self, reason: str, *, code: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        if code:
            self.code = code

    def __str__(self) -> str:
        return printable(self._where() + self.reason)

    def _where(self) -> str:
        return ""


class ParseError(PatchError):
    """The input could not be read as an edit. `line` is a line of the patch, counted from 1."""

    code = "malformed"

    def __init__(self, reason: str, line: int = 1, *, code: str | None = None) -> None:
        super().__init__(reason, code=code)
        self.line = line

    def _where(self) -> str:
        return f"patch line {self.line}: "


class HunkApplyError(PatchError):
    """One hunk was refused. `hunk` counts from 1 within its file."""

    code = "no-match"
    path: str | None = None
    hunk: int | None = None
    is_in_the_text = False  # the hunk was made, and then refused for its result

    def _where(self) -> str:
        parts = [part for part in (self.path, self.hunk and f"hunk {self.hunk}") if part]
        return ", ".join(parts) + ": " if parts else ""


class NoMatchError(HunkApplyError):
    """The hunk has no place. The closest one, if any is at all alike, starts at `closest_line`."""

    closest_line: int | None = None
    closest_similarity: float = 0.0  # from 0 to 1
    closest_text: str = ""

    @property
    def already_applied(self) -> bool:
        return self.code == "already-applied"


class AmbiguousMatchError(HunkApplyError):
    """The hunk has several places, which start at the lines in `locations`."""

    code = "ambiguous"
    list_candidates: Callable[[], list[Alternative]] = list
    quoted: Sequence[dict[str, object]] = ()  # the facts of the candidates in the message
    _candidates: list[Alternative] | None = None

    def __init__(self, reason: str, locations: list[int] | None = None) -> None:
        super().__init__(reason)
        self.locations = locations or []

    @property
    def candidates(self) -> list[Alternative]:
        """For each of `locations`: its `line`, its `scope`, and a `text` that singles it out."""
        if self._candidates is None:
            self._candidates = self.list_candidates()
        return self._candidates

    def __reduce__(self) -> tuple[object, ...]:
        facts = vars(self) | {"_candidates": self.candidates, "list_candidates": list}
        return type(self), (self.reason,), facts


def unreadable(reason: str, text: str, position: int, code: str | None = None) -> ParseError:
    return ParseError(reason, text.count("\n", 0, position) + 1, code=code)


def is_already_applied(outcome: object) -> bool:
    return isinstance(outcome, NoMatchError) and outcome.already_applied
