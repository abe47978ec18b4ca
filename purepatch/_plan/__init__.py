"""Patches on whole trees: plan in memory, commit, report. Callers import only from here."""

from .._disk.tree import absolute_root
from .._options import Check, Options
from .._tree.node import Entry
from .transaction import Root, Transaction

__all__ = ["Check", "Entry", "Options", "Root", "Transaction", "absolute_root"]
