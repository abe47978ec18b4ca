"""Applies the edit that was meant, or refuses with a reason that a model can act on."""

from ._apply import apply
from ._errors import AmbiguousMatchError, HunkApplyError, NoMatchError, ParseError, PatchError
from ._hunk import Hunk
from ._model import FilePatch, PatchSet
from ._read import detect_format, parse
from ._replace import apply_edit, find_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._apply_files import apply_files, recover
    from ._report import ApplyReport
else:
    _FOR_TREES = {
        "apply_files": "_apply_files",
        "recover": "_apply_files",
        "ApplyReport": "_report",
    }

    def __getattr__(name: str) -> object:
        """What works on trees is loaded when it is first used, as it doubles the import's time."""
        if name not in _FOR_TREES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(f"{__name__}.{_FOR_TREES[name]}", fromlist=[name])
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *_FOR_TREES})


__version__ = "1.2.0"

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
