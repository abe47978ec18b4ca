"""Makes the hunks of one file on its text."""

from __future__ import annotations

from ._errors import HunkApplyError
from ._model import NEXT, UNIQUE, Hunk, Place
from ._text import ending_at

Outcome = Place | HunkApplyError | None  # None: the hunk changes nothing, and was left out


class Spliced:
    """A text after its hunks, which is of no use if one of them `failed`."""

    failed = False

    def __init__(self, text: str) -> None:
        self.text = text
        self.outcomes: list[Outcome] = []  # one for each hunk
        # The changes that led to `text`: each round's are sorted, and made on the last's result.
        self.rounds: list[list[Place]] = []

    def make(self, places: list[Place]) -> str:
        text, end = self.text, 0
        parts: list[str] = []
        for place in places:
            parts += (text[end : place.start], place.text)
            end = place.end
        parts.append(text[end:])
        self.text = "".join(parts)
        self.rounds.append(places)
        return self.text


def splice(text: str, hunks: list[Hunk], mode: str, max_fuzz: int) -> Spliced:
    result = Spliced(text)
    # Unless a hunk speaks of the final newline, the last line is matched as if it had one.
    ending = ""
    if text[-1:] not in "\n" and mode != "gnu" and all(map(_is_terminated, hunks)):
        ending = ending_at(text, len(text))
        result.make([Place(len(text), len(text), ending, 0, 0)])
    places = _as_stated(result.text, hunks) if mode != "gnu" else []
    if len(places) == len(hunks):
        result.outcomes += places
        result.make(places)
    elif hunks[0].is_block and mode != "gnu":
        from ._locate.in_turn import place_in_turn

        place_in_turn(result.text, hunks, max_fuzz, result.outcomes, result.make)
    else:
        result.outcomes += _together(result.text, hunks, places, mode, max_fuzz)
        places = [outcome for outcome in result.outcomes if isinstance(outcome, Place)]
        result.make(sorted(places, key=lambda place: (place.start, place.end)))
    if len(places) < len(hunks):
        result.failed = any(isinstance(outcome, HunkApplyError) for outcome in result.outcomes)
    if ending and result.text[-1:] == "\n":
        end = len(result.text)
        result.make(
            [Place(end - len(ending if result.text.endswith(ending) else "\n"), end, "", 0, 0)]
        )
    return result


def _is_terminated(hunk: Hunk) -> bool:
    return hunk.old[-1:] in "\n" and hunk.new[-1:] in "\n"


def _as_stated(text: str, hunks: list[Hunk]) -> list[Place]:
    """The leading hunks that stand exactly where they say. This is the fast path."""
    places = []
    counted = line = end = 0
    for hunk in hunks:
        if not hunk.is_plain:
            break
        lead, removed = hunk.lead, hunk.removed
        at = text.find(f"{lead}{removed}{hunk.trail}", end)
        if at < 0 or (at and text[at - 1] != "\n"):
            break
        line += text.count("\n", counted, at)
        if line != hunk.start:
            break
        counted = at
        start = at + len(lead)
        end = start + len(removed)
        places.append(Place(start, end, hunk.added, line, 0))
    return places


def _together(
    text: str, hunks: list[Hunk], placed: list[Place], mode: str, max_fuzz: int
) -> list[Outcome]:
    """Places hunks that all describe `text` as it is. The first are `placed` already."""
    from ._locate import careful, gnu
    from ._source import Source

    source = Source(text)
    patient = careful.Locator(source, max_fuzz)
    locator = gnu.Locator(source, max_fuzz) if mode == "gnu" else patient
    outcomes: list[Outcome] = [*placed]
    for hunk, place in zip(hunks, placed, strict=False):
        patient.take(hunk, place)
    for hunk in hunks[len(placed) :]:
        is_idle = mode != "gnu" and hunk.removed == hunk.added and not hunk.longer
        try:
            if is_idle and hunk.pick != NEXT:
                outcomes.append(None)
            else:  # an idle hunk that picks the next match still moves the cursor
                place = locator.place(hunk)
                outcomes.append(None if is_idle else place)
        except HunkApplyError as error:
            outcomes.append(None if is_idle else error)
    if patient.out_of_order:
        # Order was the evidence for taking the next match, and the hunks have none.
        return _together(
            text,
            [hunk.but(pick=UNIQUE) if hunk.old else hunk for hunk in hunks],
            [],
            mode,
            max_fuzz,
        )
    return outcomes
