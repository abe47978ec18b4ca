"""Trials that agree but for single files and messages."""

from __future__ import annotations

from . import files, messages
from .pair import Pair


def explain(pair: Pair) -> set[str] | None:
    """The rules that, between them, explain all that differs, if any do."""
    in_messages, in_files = messages.explain(pair), files.explain(pair)
    if in_messages is None or in_files is None or pair.gnu.status != pair.ours.status:
        return None
    return in_messages | in_files
