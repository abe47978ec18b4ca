"""Which file a section is for, and which way round it goes."""

from __future__ import annotations

import os
import re
import stat

from .._text import encode
from ._directory import Directory, leaves_directory
from ._flags import Flags
from ._read import Section
from ._read.header import ABSENT, EMPTY, PRESENT


class Target:
    name: str | None = None  # of the file to read
    destination: str | None = None  # the file to write
    is_skipped = False

    def __init__(self, section: Section, flags: Flags, directory: Directory) -> None:
        self._header = header = section.header
        self._flags, self._console = flags, flags.console
        self._directory = directory
        self._dangerous: set[str] = set()
        self._turn(flags.reverse)
        self.move = header.move
        types = {stat.S_IFMT(mode) for mode in header.modes} - {0}
        self.file_type = 0 if len(types) > 1 else min(types, default=stat.S_IFREG)  # 0: it changes
        self.is_link = self.file_type == stat.S_IFLNK
        self._choose()

    def _turn(self, reverse: bool) -> None:
        """Sets which way round the patch goes, and so which side is before and which after."""
        header, step = self._header, -1 if reverse else 1
        self.reverse = reverse
        self.before, self.after = (header.old, header.new)[::step]
        self.state_before, self.state_after = header.states[::step]
        self.modes = old_mode, new_mode = header.modes[::step]
        self.new_mode = new_mode if new_mode != old_mode else 0  # 0 if it is to stay

    def _choose(self) -> None:
        header = self._header
        if self._flags.operand is not None:
            self.name = self.destination = self._flags.operand
            self._looks_reversed(self.name)
            if self.move and self.after.name:
                self.destination = self.after.name
            return
        if (header.old.name or header.new.name) and not self._flags.posix:
            header.index = None
        names = [name for name in (header.old.name, header.new.name, header.index) if name]
        self.name = self._chosen_from(list(dict.fromkeys(names))) if names else None
        self.destination = self.after.name if self.move else self.name
        has_both = self.name and header.old.name and header.new.name
        if self.move and not (has_both and all(map(self._is_allowed, names))):
            self._console.say(f"Cannot {self.move} file without two valid file names")
            self.is_skipped = True

    def _chosen_from(self, names: list[str]) -> str | None:
        present = [name for name in names if self._directory.status(name) or _is_seen_outside(name)]
        if self._flags.posix:
            return next(filter(self._is_allowed, present), None)
        best = self._best_allowed(present)
        if self._looks_reversed(best or names[-1], is_chosen=bool(best)):
            return best or names[-1]
        if best or self.state_before == PRESENT:
            return best
        fewest = min(map(_missing_directories, names))
        return self._best_allowed([name for name in names if _missing_directories(name) == fewest])

    def _best_allowed(self, names: list[str]) -> str | None:
        """GNU patch ranks the names that lead outside too, and warns of each until one wins."""
        best = _best(names)
        return next((name for name in names if self._is_allowed(name) and name == best), None)

    def ask_direction(self, why: str) -> None:
        """Reverses the patch, skips it or goes on, as GNU patch does when it has no terminal."""
        flags, say = self._flags, self._console.say
        if flags.forward:
            say(f"{why}  Skipping patch.")
            self.is_skipped = True
        elif flags.force:
            self._console.note(f"{why}  Applying it anyway.")
        elif flags.batch:
            say(f"{why}  {'Ignoring' if self.reverse else 'Assuming'} -R.")
            self._turn(not self.reverse)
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

    def _looks_reversed(self, name: str, is_chosen: bool = True) -> bool:
        """When no name has won, GNU patch speaks of the last one as missing."""
        status = self._directory.status(name) if is_chosen else None
        before, after = self.state_before, self.state_after
        if status is None:
            deed, fact = "delete", "does not exist"
            is_odd = after == ABSENT or (after == EMPTY and before != ABSENT)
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
            self.ask_direction(f"{subject} would {deed} the file {quoted},\nwhich {fact}!")
        return is_odd


def _is_seen_outside(name: str) -> bool:
    """GNU patch looks up an absolute name, but takes one that climbs by `..` to be missing."""
    return os.path.isabs(name) and os.path.lexists(name)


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
