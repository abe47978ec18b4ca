"""`purepatch-gnu`, which stands in for GNU patch: its flags, messages, rejects and backups."""

from ._command import main

__all__ = ["main"]
