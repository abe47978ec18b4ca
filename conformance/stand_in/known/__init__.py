"""The differences that are meant. Each is counted, and described in docs/gnu.md.

Most excuse one file or one message, and all the rest of the trial must still agree.
"""

from __future__ import annotations

from . import files, messages, parts, runs
from .pair import Pair

__all__ = ["NAMES", "Pair", "known_difference"]

NAMES = {*files.RULES, *messages.RULES, *runs.RULES}


def known_difference(pair: Pair) -> str | None:
    """The names of those that, between them, explain all that differs."""
    if pair.ours.has_crashed:
        return None
    if (names := parts.explain(pair)) is not None:
        return "+".join(sorted(names))
    return runs.explain(pair)
