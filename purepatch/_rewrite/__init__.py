"""Makes the new text for a place that has been chosen. It searches for nothing.

Context keeps the file's bytes. Added lines take the file's line ending and indentation.
"""

from .._errors import HunkApplyError


class Unclear(HunkApplyError):
    """The place is known, but not the bytes to write there."""
