"""All of GNU patch's ways: its reading and placing, for `mode="gnu"`, and `purepatch-gnu`."""

from __future__ import annotations


def main(argv: list[str] | None = None) -> int:
    """Runs `purepatch-gnu`. The command is loaded only here, as `mode="gnu"` has no use for it."""
    from . import _command

    return _command.main(argv)
