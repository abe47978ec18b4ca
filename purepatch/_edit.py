"""Makes the hunks of one file on its text, and judges the result. Every caller comes this way."""

from __future__ import annotations

from ._errors import NoMatchError
from ._hunk import Outcome, Place, Spliced
from ._model import FilePatch
from ._options import Options
from ._splice import splice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection


class Editor:
    """One serves a whole patch."""

    def __init__(self, options: Options) -> None:
        self._options = options

    def edit(
        self,
        text: str,
        file: FilePatch,
        path: str = "",
        left_out: Collection[int] = (),
        replaces: str = "",
    ) -> Spliced:
        """The text with those of the wanted hunks that fit. A refusal is a hunk's outcome.

        `path` is where the text is in the tree. For a new file, `text` is empty, and `replaces` is
        the content that it is written over, if any.
        """
        options = self._options
        made: dict[int, Outcome] = {}
        if options.skip_applied and options.mode == "gnu":  # whose search never says so of a hunk
            careful = splice(text, file.hunks, "careful", options.max_fuzz, left_out).outcomes
            made = {index: each for index, each in enumerate(careful) if is_already_applied(each)}
            left_out = {*left_out, *made}
        result = splice(text, file.hunks, options.mode, options.max_fuzz, left_out)
        if made:
            result.outcomes = [made.get(index, each) for index, each in enumerate(result.outcomes)]
        return result


def is_already_applied(outcome: Outcome) -> bool:
    return isinstance(outcome, NoMatchError) and outcome.already_applied


def repairs_of(in_reading: tuple[str, ...], place: Place | None) -> list[str]:
    """All that was forgiven for one hunk."""
    words = list(in_reading)
    if place is not None:
        words += ["offset"] * bool(place.offset)
        words += (*place.repairs, place.strategy)
    return [word for word in dict.fromkeys(words) if word != "exact"]
