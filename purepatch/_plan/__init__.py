"""Patches on whole trees: plan in memory, commit, report. Other packages import only from here."""

from .._options import Check, Options
from .rules import refuse_as_new_name, refuse_to_replace
from .tree import FILE, Entry
from .turn import DirectTurn, Root, Turn

__all__ = [
    "FILE",
    "Check",
    "DirectTurn",
    "Entry",
    "Options",
    "Root",
    "Turn",
    "refuse_as_new_name",
    "refuse_to_replace",
]
