"""Patches on whole trees: plan in memory, commit, report. Callers import only from here."""

from .._disk.tree import absolute_root
from .._options import Check, Options
from .._tree.node import FILE, Entry
from .plan import refuse_as_new_name, refuse_to_replace
from .transaction import Root, Transaction

Turn = Transaction

__all__ = [
    "FILE",
    "Check",
    "Entry",
    "Options",
    "Root",
    "Transaction",
    "Turn",
    "absolute_root",
    "refuse_as_new_name",
    "refuse_to_replace",
]
