"""What the readers of the agents' logs have in common."""

from __future__ import annotations

import json
import re
from pathlib import Path

from .calls import Cause, LeftOut
from .harvest import Harvest
from .records import Record
from .repository import Origin
from .retries import Gist
from .session import Session
from .shell import named_in

MOST_UNANSWERED = 200  # calls that wait for their results


class Reader:
    """Is given the records of one file that it claims, in order."""

    agent = ""

    def __init__(self, log: Path, harvest: Harvest, origin: Origin) -> None:
        self.log, self.harvest, self.origin = log, harvest, origin
        self.session = Session(self.agent, harvest, origin.repository)
        self.start()

    def start(self) -> None:
        """Set up what the reader keeps between records."""

    @staticmethod
    def claims(record: Record) -> bool:
        raise NotImplementedError

    def read(self, record: Record) -> None:
        raise NotImplementedError

    def skip_damage(self, remains: str) -> None:
        """A line is lost, and it may have changed any file that it names."""
        self.session.touch(named_in(re.sub(r"\\.", " ", remains)), Cause.AFTER_DAMAGE)

    def close(self) -> None:
        """End the session. More records begin another."""
        self.session.close()
        self.session = Session(self.agent, self.harvest, self.origin.repository)

    def reject_replacement(
        self, key: str, path: str, gist: Gist, every: bool, *, ambiguous: bool
    ) -> None:
        call = self.session.replacement(key, path, gist.old, gist.new, every)
        self.session.rejected(
            call,
            {path: gist},
            [path],
            lambda files: self.rejects(files[path], gist.old, ambiguous),
            ambiguous=ambiguous,
        )

    def rejects(self, content: str, old: str, ambiguous: bool) -> bool:
        """Whether the vendor's tool would reject `old` in this file, and for this reason."""
        matches = content.replace("\r\n", "\n").count(old)
        return matches > 1 if ambiguous else matches == 0


def key_of(*parts: object) -> str:
    return json.dumps(parts, sort_keys=True)


def string(arguments: Record, *names: str, default: str | None = None) -> str:
    """The first of these arguments that is a string."""
    for value in (*map(arguments.get, names), default):
        if isinstance(value, str):
            return value
    raise LeftOut(Cause.MALFORMED)
