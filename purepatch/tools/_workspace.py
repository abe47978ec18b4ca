"""What the handlers share: a root, its settings, and the way from a call to its answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager, suppress

from .._charset import refuse_mixing
from .._errors import PatchError
from .._model import FilePatch
from .._plan import Options, Root, Turn
from .._report import ApplyReport, warning_lines
from .._splice import Spliced
from .._text import clipped
from ._display import cut
from ._history import Known
from ._result import ToolResult

MAX_CHARACTERS = 16_000
CHANGED_SINCE = "something else has changed the file since you last viewed or edited it"


class Refusal(PatchError):
    """The report of a change that failed. It names its own files."""


class Workspace:
    def __init__(self, root: Root, options: Options) -> None:
        if not isinstance(root, MutableMapping):
            root = os.path.abspath(root)
            if not os.path.isdir(root):
                raise PatchError(f"{root} is not a directory")
        self.root = root
        self._options = {False: options, True: options.but(dry_run=True)}
        self._known = Known()

    def answer(
        self, serve: Callable[[Call], str], limit: int = MAX_CHARACTERS, dry_run: bool = False
    ) -> ToolResult:
        """Serves one call, in one turn on the tree."""
        call = Call(self.root, self._options[dry_run], self._known)
        try:
            with call:
                text, is_error = serve(call), False
        except PatchError as error:
            text, is_error = str(error), True
        if (report := call.report) is None and call.warnings:  # a report has them itself
            text = "\n".join([*warning_lines(call.warnings), text])
        if report is None or is_error:
            return ToolResult(cut(text, limit), is_error)
        return ToolResult(cut(text, limit), diff=lambda: report.diff)  # type: ignore[arg-type]


class Call(Turn):
    """A turn taken for a model, which has its own spelling of paths and its own view of files."""

    report: ApplyReport | None = None

    def __init__(self, root: Root, options: Options, known: Known) -> None:
        super().__init__(root, options)
        self._known = known
        self._prefix = ""

    def spell_like(self, *names: str | None) -> None:
        """If one of the model's `names` starts with `seen_as`, so will the paths in the answer."""
        if self.options.seen_as is not None:
            prefix = self.options.seen_as.rstrip("/") + "/"
            if any(f"{name}/".startswith(prefix) for name in names):
                self._prefix = prefix

    def spelled(self, path: str) -> str:
        return path if path[:1] == "/" else self._prefix + path

    def is_stale(self, path: str) -> bool:
        """Whether the file is no longer as this handler last showed or wrote it."""
        return path in self._known and self._known.differs(path, self.entry(path))

    def mark_shown(self, path: str) -> None:
        self._known.set(path, self.entry(path))

    def save(self, path: str, spliced: Spliced) -> None:
        if spliced.text == (text := spliced.original):
            raise PatchError("the edit changes nothing: the file would be as it is now")
        if not text.isascii():
            refuse_mixing(text, spliced.text)
        super().save(path, spliced)

    def finish(self, warnings: list[str] | None = None) -> ApplyReport:
        """Commits, and raises the report if that fails. `warnings` are of the only file."""
        self.report = report = self.commit()
        of_tree = list(self.warnings)
        for file in report.files:
            file.warnings += warnings or ()
            source, (before, after) = file.old_path or file.path, file.entries
            if not file.ok:
                with suppress(PatchError):
                    if self.is_stale(source):
                        of_tree.append(f"{self.spelled(source)}: {CHANGED_SINCE}")
            elif before and self._known.differs(source, before):
                file.warnings.append(f"{CHANGED_SINCE}; view it before you rely on the rest")
            if file.ok and not self.options.dry_run:
                if file.action == "renamed":
                    self._known.set(source, None)
                self._known.set(file.path, after)
            file.path = file.path and self.spelled(file.path)
            file.old_path = file.old_path and self.spelled(file.old_path)
        report.warnings = of_tree + report.file_warnings()
        if not report.ok:
            raise Refusal(str(report))
        return report


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Says which file an error is about."""
    try:
        yield
    except Refusal:
        raise
    except PatchError as error:
        raise PatchError(f"{clipped(path) or '(no file name)'}: {error}") from error


def file_patch(old_path: str | None, new_path: str | None) -> FilePatch:
    """An entry whose paths are meant as they stand: `a/` is a directory, not a prefix."""
    if "" in (old_path, new_path):
        raise PatchError("the path is empty")
    if new_path and new_path[-1] == "/":
        raise PatchError("the path ends in '/'; name a file, and its directories are made for it")
    file = FilePatch(old_path, new_path, [])
    file.prefix_depth = 0
    file.creates = old_path is None
    file.deletes = file.deletes_unseen = new_path is None
    file.move = "rename" if old_path and new_path and old_path != new_path else ""
    return file
