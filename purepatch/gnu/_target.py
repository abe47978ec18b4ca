"""Which file a section is for, and which way round it goes."""

from __future__ import annotations

import os
import re

from .._formats.sections import ABSENT, PRESENT, Section, Side
from ._console import Console
from ._options import Options
from ._workspace import Workspace, leaves_directory


class Target:
    name: str | None = None  # of the file to read
    is_skipped = False

    def __init__(
        self, section: Section, options: Options, console: Console, workspace: Workspace
    ) -> None:
        self._section = section
        self._options = options
        self._console = console
        self._workspace = workspace
        self.reverse = options.reverse
        self.move = section.git.move if section.git else ""

    @property
    def before(self) -> Side:
        return self._section.new if self.reverse else self._section.old

    @property
    def after(self) -> Side:
        return self._section.old if self.reverse else self._section.new

    @property
    def destination(self) -> str | None:
        """The name of the file to write."""
        return self.after.name if self.move and self._options.operand is None else self.name

    def choose(self) -> None:
        section, strip = self._section, self._options.strip
        for side in (section.old, section.new):
            side.name = _stripped(side.name, strip)
        section.index = _stripped(section.index, strip)
        if section.old.name or section.new.name:
            section.index = None
        if self._options.operand is not None:
            self.name = self._options.operand
            self._workspace.catch_up(self.name)
            self._looks_reversed(self.name)
            return
        given = (section.old.name, section.new.name, section.index)
        names = [name for name in dict.fromkeys(given) if name and self._is_allowed(name)]
        if self.move and not {*given[:2]} <= {*names}:
            names = []
        if not self.move:
            for name in names:
                self._workspace.catch_up(name)
        self.name = _best([name for name in names if self._workspace.status(name)])
        if names and self._looks_reversed(self.name or names[-1]):
            self.name = self.name or names[-1]
        elif names and not self.name and self.before.state != PRESENT:
            fewest = min(map(_missing_directories, names))
            self.name = _best([name for name in names if _missing_directories(name) == fewest])
        if self.move and not self.name:
            self._console.say(f"Cannot {self.move} file without two valid file names")
            self.is_skipped = True

    def doubt_direction(self, why: str) -> None:
        """Turns round, skips or goes on. A question gets the answer that no terminal gives."""
        options, say = self._options, self._console.say
        if options.forward:
            say(f"{why}  Skipping patch.")
            self.is_skipped = True
        elif options.force:
            self._console.note(f"{why}  Applying it anyway.")
        elif options.batch:
            say(f"{why}  {'Ignoring' if self.reverse else 'Assuming'} -R.")
            self.reverse = not self.reverse
        else:
            say(f"{why}  {'Ignore' if self.reverse else 'Assume'} -R? [n] \nApply anyway? [n] ")
            self._console.note("Skipping patch.")
            self.is_skipped = True

    def _is_allowed(self, name: str) -> bool:
        if not leaves_directory(name) or os.getcwd() == "/":
            return True
        if os.path.isabs(name) or not os.path.lexists(name):
            self._console.say(
                f"Ignoring potentially dangerous file name {self._console.quoted(name)}"
            )
        return False

    def _looks_reversed(self, name: str) -> bool:
        status = self._workspace.status(name)
        if status and status.st_size:
            is_odd, deed, fact = self.before.state == ABSENT, "create", "already exists"
        else:
            is_odd = self.before.state != ABSENT and self.after.state != PRESENT
            deed, fact = (
                ("empty out", "is already empty") if status else ("delete", "does not exist")
            )
        if is_odd:
            subject = "The next patch, when reversed," if self.reverse else "The next patch"
            quoted = self._console.quoted(name)
            self.doubt_direction(f"{subject} would {deed} the file {quoted},\nwhich {fact}!")
        return is_odd


def _stripped(name: str | None, count: int | None) -> str | None:
    if name is None or count == 0:
        return name or None
    parts = re.split("/+", name, maxsplit=count or 0)
    return (parts[-1] or None) if count is None or len(parts) > count else None


def _best(names: list[str]) -> str | None:
    """Fewest components, then shortest base name, then shortest.

    A loser's short base name still counts against later names, so there may be no winner.
    """
    sizes = [(len(re.split("/+", name)), len(os.path.basename(name)), len(name)) for name in names]
    least = list(sizes[0]) if sizes else []
    for size in sizes:
        for at in range(3):
            if size[at] > least[at]:
                break
            least[at] = size[at]
    return next((name for name, size in zip(names, sizes, strict=True) if [*size] == least), None)


def _missing_directories(name: str) -> int:
    count = 0
    while (name := os.path.dirname(name)) and not os.path.isdir(name):
        count += 1
    return count
