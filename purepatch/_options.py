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

    def __init__(
        self,
        strip: int | None = None,
        reverse: bool = False,
        dry_run: bool = False,
        max_fuzz: int = 2,
        mode: str = "careful",
        partial: bool | str = False,
        select: Select | None = None,
        skip_applied: bool = False,
        overwrite: bool = False,
        encoding: str = "utf-8",
        check: Check | None = None,
        durable: bool = False,
        refuse: Iterable[str] = (),
        base: Base | None = None,
        exclusions: Callable[[str], str] | None = None,  # says why a name is left out, if it is
        is_cancelled: Callable[[], bool] | None = None,  # asked during a wait, and before a write
        seen_as: str | None = None,  # the absolute path by which the patch's author knows the root
    ) -> None:
        check_options(mode, max_fuzz)
        if strip is not None and strip < 0:
            raise PatchError(f"strip must be 0 or more, not {strip}")
        if isinstance(partial, str) and partial != "hunks":
            raise PatchError(f"partial must be True, False or 'hunks', not {partial!r}")
        if seen_as is not None and not seen_as.startswith("/"):
            raise PatchError(f"seen_as must be an absolute path, not {seen_as!r}")
        self.strip = strip
        self.seen_as = seen_as
        self.reverse = reverse
        self.mode = mode
        self.max_fuzz = max_fuzz
        self.base = base
        self.select = select
        self.exclusions = exclusions
        self.skip_applied = skip_applied
        self.partial = partial
        self.overwrite = overwrite
        self.check = check
        self.dry_run = dry_run
        self.durable = durable
        self.is_cancelled = is_cancelled
        self.refuse: Collection[str] = _repair_words(refuse) if refuse else ()
        self.encoding = encoding if encoding == "utf-8" else _codec_name(encoding)

    def but(self, **changes: object) -> Options:
        settings = vars(self).copy()
        settings.update(changes)
        return Options(**settings)


def _codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise PatchError(f"{encoding!r} is not a text encoding") from None
    return codecs.lookup(encoding).name


def _repair_words(words: object) -> frozenset[str]:
    from ._vocabulary import REPAIRS

    if isinstance(words, str) or not isinstance(words, Iterable):
        raise PatchError(f"refuse takes a list of words, such as ['fuzz'], not {words!r}")
    chosen = frozenset(words)
    if unknown := chosen - REPAIRS.keys():
        word = min(map(repr, unknown))
        raise PatchError(f"{word} is not a repair; refuse takes any of {', '.join(REPAIRS)}")
    return chosen


DEFAULTS = Options()
