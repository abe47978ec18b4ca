"""What `apply_files` did, for a program, a person or a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from ._errors import HunkApplyError, PatchError
from ._model import Place
from ._text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._files.tree import Entry
    from ._model import Outcome

_FACTS = ("closest_line", "closest_similarity", "closest_text", "already_applied", "locations")
# A message has to fit in a prompt: past these, a failure gets one line, and then only its number.
_IN_FULL, _IN_A_LINE = 4, 30
_NOTED_HUNKS = 5


class HunkResult:
    """Where one hunk went. `line` counts from 1, and is None if it failed or changes nothing."""

    def __init__(self, outcome: Outcome) -> None:
        self._place = place = outcome if isinstance(outcome, Place) else None
        self.error = outcome if isinstance(outcome, HunkApplyError) else None
        self.line = place.line + 1 if place else None
        self.offset = place.offset if place else 0
        self.fuzz = place.fuzz if place else 0
        self.strategy = place.strategy if place else None

    @cached_property
    def other_lines(self) -> list[int]:
        """Where else the hunk matched, if it was not at the line that it stated."""
        if self._place is None or self._place.rivals is None:
            return []
        return [line + 1 for line in self._place.rivals() if line != self._place.line]

    def _note(self) -> str:
        notes = [f"offset {self.offset:+}"] if self.offset else []
        if self.strategy not in ("exact", None):
            notes.append(f"fuzz {self.fuzz}" if self.fuzz else f"matched by {self.strategy}")
        if self.other_lines:
            notes.append("also matches at line " + ", ".join(map(str, self.other_lines[:5])))
        return ", ".join(notes)

    def _to_dict(self) -> dict[str, Any]:
        names = ("line", "offset", "fuzz", "strategy", "other_lines")
        return {name: getattr(self, name) for name in names} | {"error": error_facts(self.error)}


class FileResult:
    """What happened to one file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.old_path: str | None = None  # of a file that was renamed or copied
        self.action = ""
        self.error: PatchError | None = None  # the first; each hunk has its own
        self.hunks: list[HunkResult] = []
        self.entries: tuple[Entry | None, Entry | None] = (None, None)

    @property
    def ok(self) -> bool:
        return self.action not in ("failed", "skipped")

    @property
    def changed(self) -> bool:
        old, new = (entry and (entry.content, entry.mode) for entry in self.entries)
        return self.ok and (old != new or self.old_path is not None)

    def record(self, action: str, old: Entry | None, new: Entry | None) -> None:
        self.entries = (self.entries[0] if self.action else old, new)
        if self.action == "deleted" and action == "created":
            self.action = "patched"
        elif self.ok and (not self.action or action == "deleted"):
            self.action = action

    def fail(self, error: PatchError) -> None:
        self.action, self.error = "failed", self.error or error

    def skip(self) -> None:
        if self.ok:
            self.action = "skipped"

    def __repr__(self) -> str:
        return f"FileResult({self.path!r}, {self.action!r})"

    def _errors(self) -> list[PatchError]:
        errors: list[PatchError] = [hunk.error for hunk in self.hunks if hunk.error]
        return errors if self.error is None or self.error in errors else [self.error, *errors]

    def _describe(self, errors_before: int = 0) -> str:
        line = f"{self.action} {_shown(self.path) or '(no file name)'}"
        line += f" from {_shown(self.old_path)}" if self.old_path else ""
        if self.action == "skipped":
            return printable(f"{line}: it fits, but another file failed")
        if self.ok:
            moved = [
                (n, h) for n, h in enumerate(self.hunks, 1) if h.offset or h.strategy != "exact"
            ]
            notes = [
                f"hunk {n} at line {h.line}: {h._note()}" for n, h in moved[:_NOTED_HUNKS] if h.line
            ]
            notes += ["..."] * (len(moved) > _NOTED_HUNKS)
            return printable(f"{line} ({'; '.join(notes)})" if notes else line)
        lines, unexplained = [line], []
        for count, error in enumerate(self._errors(), errors_before):
            reason = error.reason if count < _IN_FULL else error.reason.partition("\n")[0]
            if not isinstance(error, HunkApplyError):
                lines[0] += f": {reason}"
            elif count < _IN_A_LINE:
                lines.append(f"  hunk {error.hunk}: " + reason.replace("\n", "\n  "))
            else:
                unexplained.append(error.hunk or 0)
        if unexplained:
            lines.append(f"  hunks {_ranges(unexplained)} failed too")
        return printable("\n".join(lines))

    def _to_dict(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "ok": self.ok,
            "detail": self._describe(),
            "changed": self.changed,
            "action": self.action,
            "old_path": self.old_path,
            "error": error_facts(self.error),
            "hunks": [hunk._to_dict() for hunk in self.hunks],
        }


class ApplyReport:
    """The result of `apply_files`. `str()` of it is fit to send back to a model."""

    def __init__(self, format: str, files: list[FileResult], diff: Callable[[], str]) -> None:
        self.format = format
        self.files = files
        self._diff = diff

    @property
    def ok(self) -> bool:
        return all(file.ok for file in self.files)

    @cached_property
    def diff(self) -> str:
        """A git diff of what changed or, in a dry run, would. In reverse it undoes the edit."""
        return self._diff()

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "format": self.format,
            "applied": sum(file.ok for file in self.files),
            "failed": sum(file.action == "failed" for file in self.files),
            "results": [file._to_dict() for file in self.files],
        }

    def __str__(self) -> str:
        lines, errors = [], 0
        for file in self.files:
            lines.append(file._describe(errors))
            errors += len(file._errors())
        applied = sum(file.ok for file in self.files)
        if not applied and all(getattr(file.error, "is_restored", True) for file in self.files):
            lines.append("No file was changed.")
        return "\n".join([*lines, f"applied {applied}/{len(self.files)}"])

    def __repr__(self) -> str:
        return f"ApplyReport(ok={self.ok}, files={self.files!r})"


def error_facts(error: PatchError | None) -> dict[str, Any] | None:
    if error is None:
        return None
    names = [name for name in ("line", "hunk", *_FACTS) if hasattr(error, name)]
    facts = {name: getattr(error, name) for name in names}
    public = next(kind for kind in type(error).__mro__ if kind.__module__ == PatchError.__module__)
    return {"type": public.__name__, "message": str(error), **facts}


def _shown(name: str) -> str:
    return (name if len(name) < 300 else name[:300] + "...").replace("\n", "\\n")


def _ranges(numbers: list[int]) -> str:
    spans = [[numbers[0], numbers[0]]]
    for number in numbers[1:]:
        if number == spans[-1][1] + 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
