"""The refusal that rewriting can give."""

from .._errors import HunkApplyError


class Unclear(HunkApplyError):
    """The place is known, but not the bytes to write there."""
