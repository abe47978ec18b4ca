"""Patches on whole trees: plan in memory, commit, report. Other packages import only from here."""

from .._options import Check, Options
from .disk.shared import absolute_root
from .rules import refuse_as_new_name, refuse_to_replace
from .tree import FILE, Entry
from .turn import DirectTurn, Root, Turn

Transaction = Turn

__all__ = [
    "FILE",
    "Check",
    "DirectTurn",
    "Entry",
    "Options",
    "Root",
    "Transaction",
    "Turn",
    "absolute_root",
    "refuse_as_new_name",
    "refuse_to_replace",
]
