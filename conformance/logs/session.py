"""One run of an agent on one checkout. A reader tells it what happened, and it makes the cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from ..case import Edit
from .calls import Call, Cause, LeftOut, Texts
from .files import Files
from .harvest import Harvest, Kind
from .repository import Repository
from .retries import Gist, Rejection
from .shell import Reach, Shell

_PATIENCE = 20  # how many edit calls a rejected one waits for its retry


class Session:
    def __init__(self, agent: str, harvest: Harvest, repository: Repository | None) -> None:
        self.files = Files(repository)
        self.model = ""  # that writes the calls
        self._agent, self._harvest = agent, harvest
        self._shell = Shell()
        self._calls = 0
        self._waiting: list[tuple[int, Rejection]] = []

    def replacement(self, key: str, path: str, old: str, new: str, every: bool = False) -> Call:
        name = self.files.relative(path)
        return Call(key, "str-replace", Edit(name, old, new, every), {path: name}, self.model)

    @contextmanager
    def attempt(self, key: str, written: Sequence[str] = ()) -> Iterator[None]:
        """Counts the call if it is left out. The files that it wrote are then no longer known."""
        try:
            yield
        except LeftOut as left:
            self.leave_out(key, left.cause)
            for path in written:
                self.fail_to_follow(path, left.cause)

    def fail_to_follow(self, path: str, cause: Cause) -> None:
        if cause is Cause.DIFFERS:
            self.distrust(path)
        lacks_file = cause in (Cause.NOT_LOGGED, Cause.NO_BASE, Cause.NOT_IN_BASE)
        self.lose(path, cause if lacks_file else Cause.UNFOLLOWED)

    def leave_out(self, key: str, cause: Cause) -> None:
        self._harvest.leave_out(self._agent, key, cause)

    def accepted(
        self, call: Call, gists: Mapping[str, Gist], before: Texts, after: Texts, on_disk: Texts
    ) -> None:
        """`after` is what is expected. `on_disk` has the vendor's side effects too."""
        if before == after:
            self.leave_out(call.key, Cause.NO_CHANGE)
        else:
            self._harvest.add(self._agent, call, Kind.ACCEPTED, before, after)
        for path in call.names:
            for _, rejection in self._waiting:
                gist = gists.get(path, Gist("", ""))
                rejection.follow(path, gist, before.get(path), after.get(path))
            self.write(path, on_disk.get(path))
        self._count_call()

    def rejected(
        self,
        call: Call,
        gists: dict[str, Gist],
        needs: Sequence[str],
        fits: Callable[[Texts], bool],
        *,
        ambiguous: bool = False,
    ) -> None:
        rejection = Rejection(call, gists, fits, ambiguous)
        for path in needs:
            rejection.unchanged[path] = False
            try:
                rejection.before[path] = self.files.text(path)
            except LeftOut as left:
                rejection.lacking[path] = left.cause
        self._waiting.append((self._calls, rejection))
        self._count_call()

    def see(self, path: str, text: str) -> None:
        """The log shows the whole of a file."""
        for _, rejection in self._waiting:
            rejection.see(path, text)
        self.files.set(path, text)

    def check(self, path: str, agrees: Callable[[str], bool]) -> None:
        """The log shows a part of a file."""
        with suppress(LeftOut):
            if not agrees(self.files.text(path)):
                self.distrust(path)

    def write(self, path: str, text: str | None) -> None:
        self._changed(Reach({path}))
        self.files.set(path, text)

    def create(self, path: str, text: str) -> None:
        self.write(path, text)
        self._shell.remember(path, text)

    def lose(self, path: str, cause: Cause = Cause.UNFOLLOWED) -> None:
        self._changed(Reach({path}))
        self.files.lose(path, cause)

    def distrust(self, path: str) -> None:
        """The file is not as it was rebuilt, and so may not have been for the calls that wait."""
        for _, rejection in self._waiting:
            if path in rejection.unchanged:
                rejection.lacking[path] = Cause.DIFFERS
        self.files.lose(path, Cause.DIFFERS)

    def run(self, command: str) -> None:
        self.touch(self._shell.reach(command))

    def touch(self, reach: Reach, cause: Cause = Cause.TOUCHED) -> None:
        for _, rejection in self._waiting:
            rejection.unchanged = dict.fromkeys(rejection.unchanged, True)
        if reach:
            self._changed(reach)
            self.files.touch(reach, cause)

    def close(self) -> None:
        for _, rejection in self._waiting:
            self._settle(rejection)
        self._waiting = []

    def _changed(self, reach: Reach) -> None:
        for _, rejection in self._waiting:
            for path in [path for path in rejection.unchanged if reach.covers(path)]:
                del rejection.unchanged[path]

    def _count_call(self) -> None:
        self._calls += 1
        waiting, self._waiting = self._waiting, []
        for since, rejection in waiting:
            if rejection.is_retried or self._calls - since > _PATIENCE:
                self._settle(rejection)
            else:
                self._waiting.append((since, rejection))

    def _settle(self, rejection: Rejection) -> None:
        call, before = rejection.call, rejection.before
        after = {path: text for path, text in rejection.after.items() if text is not None}
        if rejection.lacking:
            self.leave_out(call.key, next(iter(rejection.lacking.values())))
        elif not rejection.fits(before):
            self.leave_out(call.key, Cause.DIFFERS)
        elif rejection.is_retried and after != before:
            self._harvest.add(self._agent, call, Kind.RETRIED, before, after, rejection.ambiguous)
        else:
            self._harvest.defer(self._agent, call, before)
