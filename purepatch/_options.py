"""The settings of one call, which travel together from the caller to the commit."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Collection, Iterable

from ._errors import PatchError
from ._hunk import Hunk
from ._model import FilePatch, check_options

# Given a path and its old and new content, None where there is no file. A message is a veto.
Check = Callable[[str, "str | None", "str | None"], "str | None"]
# Given a path and a hunk, or None for a change without hunks. False leaves it out.
Select = Callable[[str, "Hunk | None"], object]
# Given a path, an entry for it and its present text: the text that its author saw, if known.
Base = Callable[[str, FilePatch, str], "str | None"]


class Options:
    """Each means what it does in `apply_files`. Options are never changed: see `but`."""

    strip: int | None = None
    reverse = False
    dry_run = False
    max_fuzz = 2
    mode = "careful"
    partial: bool | str = False
    select: Select | None = None
    exclusions: Callable[[str], str] | None = None  # says why a file's name is left out, if it is
    skip_applied = False
    overwrite = False
    encoding = "utf-8"
    check: Check | None = None
    durable = False
    is_cancelled: Callable[[], bool] | None = None  # asked during a wait, and before any write
    refuse: Collection[str] = frozenset()
    base: Base | None = None
    seen_as: str | None = None  # the absolute path by which the patch's author knows the root

    def __init__(self, **settings: object) -> None:
        if not _NAMES.issuperset(settings):
            raise TypeError(f"there is no option {min(settings.keys() - _NAMES)!r}")
        self.__dict__ = settings
        check_options(self.mode, self.max_fuzz)
        if self.refuse:
            self.refuse = _repair_words(self.refuse)
        if self.strip is not None and self.strip < 0:
            raise PatchError(f"strip must be 0 or more, not {self.strip}")
        if isinstance(self.partial, str) and self.partial != "hunks":
            raise PatchError(f"partial must be True, False or 'hunks', not {self.partial!r}")
        if self.encoding != "utf-8":
            try:
                "".encode(self.encoding)
            except (LookupError, ValueError):
                raise PatchError(f"{self.encoding!r} is not a text encoding") from None
            self.encoding = codecs.lookup(self.encoding).name
        if self.seen_as is not None and not self.seen_as.startswith("/"):
            raise PatchError(f"seen_as must be an absolute path, not {self.seen_as!r}")

    def but(self, **changes: object) -> Options:
        return Options(**self.__dict__ | changes)


def _repair_words(words: object) -> frozenset[str]:
    from ._vocabulary import REPAIRS

    if isinstance(words, str) or not isinstance(words, Iterable):
        raise PatchError(f"refuse takes a list of words, such as ['fuzz'], not {words!r}")
    chosen = frozenset(words)
    if unknown := chosen - REPAIRS.keys():
        word = min(map(repr, unknown))
        raise PatchError(f"{word} is not a repair; refuse takes any of {', '.join(REPAIRS)}")
    return chosen


_NAMES = frozenset(vars(Options))
DEFAULTS = Options()
