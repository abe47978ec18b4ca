"""The calls that `undo_edit` can take back."""

from __future__ import annotations

from collections import deque

_MAX_SIZE = 64 * 2**20
_MAX_STEPS = 1000

Content = str | bytes | None  # None where there is no file


class Change:
    """What a call did to one path."""

    def __init__(self, before: Content, mode: int | None, after: Content, home: str) -> None:
        self.before = before
        self.mode = mode  # as it was, if the call changed it or removed the file
        self.after = after
        self.home = home  # of a new file: the innermost directory that was there already


Step = dict[str, Change]  # by path


class History:
    """The latest steps, in a bounded amount of memory."""

    def __init__(self) -> None:
        self._steps: deque[Step] = deque()
        self._size = 0

    def add(self, step: Step) -> None:
        self._steps.append(step)
        self._size += _size(step)
        while len(self._steps) > (1 if self._size > _MAX_SIZE else _MAX_STEPS):
            self._size -= _size(self._steps.popleft())

    def last(self, path: str) -> Step | None:
        return next((step for step in reversed(self._steps) if path in step), None)

    def forget(self, step: Step) -> None:
        if step in self._steps:  # a `check` that edits may have pushed it out
            self._steps.remove(step)
            self._size -= _size(step)


def _size(step: Step) -> int:
    return sum([len(change.before or "") + len(change.after or "") for change in step.values()])
