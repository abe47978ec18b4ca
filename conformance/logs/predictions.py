"""SWE-bench predictions: one patch or reply for each task, with no result."""

from __future__ import annotations

import sys
from pathlib import Path

from ..display import visible
from ..errors import HarnessError
from .calls import Cause, LeftOut
from .clones import Clones, Unavailable
from .plain import Plain, named_by
from .reader import key_of
from .records import Record, mapping, records, text
from .repository import Origin, Repository
from .session import Session

_EDITS = ("model_patch", "full_output")


class Predictions(Plain):
    agent = "predictions"

    @staticmethod
    def claims(record: Record) -> bool:
        return bool(_rows(record))

    def read(self, record: Record) -> None:
        for row in _rows(record):
            task = text(row.get("instance_id"))
            edit = text(row.get(_EDITS[0]) or row.get(_EDITS[1]))
            key = key_of(task, edit)
            with self.session.attempt(key):
                if not named_by(edit):
                    raise LeftOut(Cause.NO_EDIT)
                self.session = Session(self.agent, self.harvest, self._repository(task, row))
                self.session.model = text(row.get("model_name_or_path"))
                self.add(key, {"edit": edit})

    def _repository(self, task: str, row: Record) -> Repository:
        repository = self.origin.of_task(task) if self.origin.of_task else self.origin.repository
        if repository and (commit := repository.commit(row.get("base_commit"))):
            return repository.at(commit)
        if not repository or not repository.base:
            raise LeftOut(Cause.NO_TASK)
        return repository


def _rows(record: Record) -> list[Record]:
    """A record is one prediction, or an object of them by task."""
    if "instance_id" in record:
        rows = [record]
    else:
        rows = [{"instance_id": task, **mapping(row)} for task, row in record.items()]
    return [row for row in rows if row.keys() & _EDITS]


def origin_of_tasks(path: Path, repository: Repository | None, clones: Clones) -> Origin:
    """Each task's commit is looked for in `repository`, or else in a clone of the task's own."""
    tasks: dict[str, tuple[str, str]] = {}
    for number, task in records(path, lambda size: None):
        match task:
            case {"instance_id": str(name), "repo": str(repo), "base_commit": str(commit)}:
                tasks[name] = repo, commit
            case _:
                raise HarnessError(
                    f"{path}, line {number}: a task is a JSON object with instance_id, repo and "
                    "base_commit"
                )

    lost: set[str] = set()  # repositories that it is no use asking for again

    def of_task(name: str) -> Repository | None:
        if name not in tasks:
            return None
        repo, commit = tasks[name]
        if repository:
            return repository.at(commit) if repository.commit(commit) else None
        if repo not in lost:
            try:
                return clones.at(repo, commit)
            except Unavailable as error:
                print(visible(str(error)), file=sys.stderr)
                lost.update([] if clones.has(repo) else [repo])
        raise LeftOut(Cause.NO_CLONE)

    return Origin(repository, of_task)
