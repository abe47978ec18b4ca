"""Which file a section is for, and which way round it goes."""

from __future__ import annotations

import os
import re
import stat

from .._formats.sections import ABSENT, EMPTY, PRESENT, Section, Side
from .._text import encode
from ._console import Console
from ._options import Options
from ._workspace import Workspace, leaves_directory


class Target:
    name: str | None = None  # of the file to read
    destination: str | None = None  # the file to write
    is_skipped = False

    def __init__(
        self, section: Section, options: Options, console: Console, workspace: Workspace
    ) -> None:
        self._section = section
        self._options = options
        self._console = console
        self._workspace = workspace
        self._dangerous: set[str] = set()
        self.reverse = options.reverse
        self.move = section.git.move if section.git else ""
        self.is_link = stat.S_IFLNK in (section.old.mode, section.new.mode)
        self.file_type = stat.S_IFLNK if self.is_link else stat.S_IFREG

    @property
    def before(self) -> Side:
        return self._section.new if self.reverse else self._section.old

    @property
    def after(self) -> Side:
        return self._section.old if self.reverse else self._section.new

    def choose(self) -> None:
        section, strip = self._section, self._options.strip
        for side in (section.old, section.new):
            side.name = _stripped(side.name, strip)
            side.stamp = side.stamp if side.name else ""
        section.index = _stripped(section.index, strip)
        if section.old.name or section.new.name:
            section.index = None
        if self._options.operand is not None:
            self.name = self.destination = self._options.operand
            self._workspace.catch_up(self.name)
            self._looks_reversed(self.name)
            if self.move and self.after.name:
                self.destination = self.after.name
                self._workspace.catch_up(self.destination)
            return
        names = [name for name in (section.old.name, section.new.name, section.index) if name]
        self.name = self._best_of(list(dict.fromkeys(names))) if names else None
        self.destination = self.after.name if self.move else self.name
        if self.move and self.destination:
            self._workspace.catch_up(self.destination)
        if self.move and not (self.name and names[1:] and all(map(self._is_allowed, names))):
            self._console.say(f"Cannot {self.move} file without two valid file names")
            self.is_skipped = True

    def _best_of(self, names: list[str]) -> str | None:
        if not self.move:
            for name in names:
                self._workspace.catch_up(name)
        present = [name for name in names if self._workspace.status(name) or _is_outside(name)]
        best = _best(list(filter(self._is_allowed, present)))
        if self._looks_reversed(best or names[-1]):
            return best or names[-1]
        if best or self.before.state == PRESENT:
            return best
        names = list(filter(self._is_allowed, names))
        fewest = min(map(_missing_directories, names), default=0)
        return _best([name for name in names if _missing_directories(name) == fewest])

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
        if name not in self._dangerous:
            self._dangerous.add(name)
            shown = self._console.quoted(name)
            self._console.say(f"Ignoring potentially dangerous file name {shown}")
        return False

    def _looks_reversed(self, name: str) -> bool:
        status, before, after = self._workspace.status(name), self.before.state, self.after.state
        if status is None:
            deed, fact, is_odd = "delete", "does not exist", after != PRESENT and before != ABSENT
        elif stat.S_IFMT(status.st_mode) != self.file_type:
            return False
        elif status.st_size:
            deed, fact, is_odd = "create", "already exists", before == ABSENT
        else:
            deed, fact = "empty out", "is already empty"
            is_odd = after == EMPTY or (after == ABSENT and before != EMPTY)
        if is_odd:
            subject = "The next patch, when reversed," if self.reverse else "The next patch"
            quoted = self._console.quoted(name)
            self.doubt_direction(f"{subject} would {deed} the file {quoted},\nwhich {fact}!")
        return is_odd


def _is_outside(name: str) -> bool:
    return leaves_directory(name) and os.path.lexists(name)


def _stripped(name: str | None, count: int | None) -> str | None:
    if not name or "\0" in name:
        return None
    if count == 0:
        return name
    parts = re.split("/+", name, maxsplit=count or 0)
    return (parts[-1] or None) if count is None or len(parts) > count else None


def _best(names: list[str]) -> str | None:
    """Fewest components, then shortest.

    A deep name that comes first still sets the length to beat, so there may be no winner.
    """
    sizes = [(len(re.split("/+", name)), len(encode(name))) for name in names]
    depth, length = sizes[0] if sizes else (0, 0)
    for size in sizes:
        if size[0] <= depth:
            depth, length = size[0], min(length, size[1])
    return names[sizes.index((depth, length))] if (depth, length) in sizes else None


def _missing_directories(name: str) -> int:
    count = 0
    while (name := os.path.dirname(name)) and not os.path.isdir(name):
        count += 1
    return count
