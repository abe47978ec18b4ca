"""Says in plain words where one patcher goes wrong."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..results import Row
from .tables import Count
from .tally import Tally, tallies

_LISTED = {"wrong": 5, "refused": 3, "partial": 1, "crashed": 1, "timeout": 1}
_DOES = {
    "wrong": "It writes a wrong result and claims success",
    "refused": "It refuses an edit that could be made",
    "partial": "It fails but leaves changes behind",
    "crashed": "It crashes",
    "timeout": "It does not answer in time",
}
# A sentence, and the items under it. An item is a row of pieces, some of which are links.
Bullet = tuple[str, list[list[Count | str]]]


def of(rows: Sequence[Row], families: Mapping[str, str]) -> list[Bullet]:
    """The rows are one patcher's. Each kind of failure gets its few commonest headings."""
    whole, headings = Tally(rows), tallies(rows, "heading")
    bullets = []
    for outcome, listed in _LISTED.items():
        if count := whole.outcomes[outcome]:
            hit = [tally for tally in headings.values() if tally.outcomes[outcome]]
            hit.sort(key=lambda tally: -tally.outcomes[outcome])
            lead = f"{_DOES[outcome]} in {count:,} of {whole.cases:,} cases"
            lead += ", most often here:" if len(hit) > listed else ":"
            bullets.append((lead, [_item(tally, outcome, families) for tally in hit[:listed]]))
    return bullets


def _item(tally: Tally, outcome: str, families: Mapping[str, str]) -> list[Count | str]:
    heading = tally.rows[0]["heading"]
    filters = {"patcher": tally.patcher, "heading": heading, "outcome": outcome}
    count = Count(f"{tally.outcomes[outcome]:,} of {tally.cases:,}", filters)
    found = tallies(tally.rows, "family")
    worst = max(found, key=lambda family: found[family].outcomes[outcome])
    example = families.get(worst, f"The family {worst}.")
    return [f"{heading}: ", count, f". For example: {example}"]
