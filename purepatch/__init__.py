"""Applies the edit that was meant, or refuses with a reason that a model can act on."""

from ._apply import apply, apply_files, recover
from ._errors import AmbiguousMatchError, HunkApplyError, NoMatchError, ParseError, PatchError
from ._hunk import Hunk
from ._model import FilePatch, PatchSet
from ._read import detect_format, parse
from ._replace import apply_edit, find_block
from ._report import ApplyReport

__version__ = "1.1.0"

__all__ = [
    "AmbiguousMatchError",
    "ApplyReport",
    "FilePatch",
    "Hunk",
    "HunkApplyError",
    "NoMatchError",
    "ParseError",
    "PatchError",
    "PatchSet",
    "apply",
    "apply_edit",
    "apply_files",
    "detect_format",
    "find_block",
    "parse",
    "recover",
]
