"""The differences that are meant. Each has a name, under which it is counted, and a rule.

A rule in `files` or `messages` excuses one file or one message, and all the rest of the trial must
still agree. After one in `runs` or `releases`, the trial need only have what causes it.
"""

from __future__ import annotations

from . import files, messages, releases, runs
from .pair import Pair
from .releases import levelled

__all__ = ["NAMES", "Pair", "known_difference", "levelled"]

NAMES = {*files.RULES, *messages.RULES, *runs.RULES, *releases.RULES}


def known_difference(pair: Pair) -> str | None:
    """The names of those that, between them, explain all that differs."""
    if pair.ours.has_crashed:
        return None
    if (names := messages.explain(pair)) is not None:
        return "+".join(sorted(names))
    return runs.explain(pair) or releases.explain(pair)
