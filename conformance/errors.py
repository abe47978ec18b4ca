"""The error that the command turns into a message and exit status 2."""


class HarnessError(Exception):
    """The run cannot go ahead. The message says why, and what to do about it."""
