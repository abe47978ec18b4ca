"""Says how much of a corpus was run, so that a sample is never taken for the whole."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..groups import by
from ..results import Row
from .tally import share

_CAUTION = "Its figures can be far from those of a full run."


def describe(rows: Sequence[Row]) -> str:
    first, cases = rows[0], len({row["case"] for row in rows})
    source, total = first["corpus_name"], first.get("corpus_cases")
    if any("corpus_cases" not in row for row in rows):
        return (
            f"This may be a sample: {cases:,} of the cases in {source}, whose size is not recorded."
        )
    wanted, profile = total, ""
    if all(row.get("profile") == "strict" for row in rows):
        wanted = first.get("profile_cases")
        profile = " The strict profile has only well-formed input."
    if not total or not wanted:
        return f"This is a sample: {cases:,} of the cases in {source}. {_CAUTION}{profile}"
    part = f"{share(cases, total)} of the cases in {source}"
    if cases < wanted:
        text = f"This is a sample: {part}. {_CAUTION}{profile}"
    elif profile:
        text = f"This is the whole strict profile, which has only well-formed input: {part}."
    else:
        text = f"This is a full run: all {total:,} cases in {source}."
    # Results that were put together may be of unlike runs. The gate picks patchers for each case.
    counts = Counter(row["patcher"] for row in rows)
    short = [f"{name} on {count:,}" for name, count in counts.items() if count < cases]
    if short and not any(row.get("checks") for row in rows):
        text += f" Some patchers were run on only a sample of these cases: {', '.join(short)}."
    return text


def commands(rows: Sequence[Row]) -> list[str]:
    return [*by((row for row in rows if "command" in row), "command")]
