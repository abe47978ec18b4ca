"""Makes cases from the three sources that hold agents' logs, with the importer that users have."""

from __future__ import annotations

import json
import posixpath
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..logs import importer
from ..logs.clones import Clones
from ..logs.repository import Origin, Repository
from . import tasks
from .replies import Save

_Log = tuple[str, Repository | None]  # its path, and the repository at the session's start
# The repositories of ISO-Bench's tasks, each at a commit that the recipe was pinned with.
_SERVERS = {
    "ROCm/vllm": "f8c9a385233a8e1f724411785a1c326006640df5",
    "bytedance-iaas/sglang": "6ed5780c4fd3075edd8a76fe6f09af51e4e900a6",
}


def context_bench(source: Repository, clones: Clones, save: Save) -> Counter[str]:
    paths = source.matching(r"cases/[^/]*Past Experience/[^/]+\.jsonl")
    return _imported(source, ((path, None) for path in paths), save)


def fastxyz(source: Repository, clones: Clones, save: Save) -> Counter[str]:
    paths = source.matching(r"results/[^/]+/[^/]+/transcripts/[^/]+\.jsonl\.gz")
    logs = ((path, tasks.repository_of(path.split("/")[2], clones)) for path in paths)
    return _imported(source, ((path, task) for path, task in logs if task), save)


def iso_bench(source: Repository, clones: Clones, save: Save) -> Counter[str]:
    servers = [clones.at(name, commit) for name, commit in _SERVERS.items()]

    def logs() -> Iterator[_Log]:
        for path in source.matching(r".*/trajectory\.json"):
            journal = json.loads(source.file(f"{posixpath.dirname(path)}/journal.json") or "{}")
            base = journal.get("commits", {}).get("pre")
            yield from [(path, server.at(base)) for server in servers if server.commit(base)][:1]

    return _imported(source, logs(), save)


def _imported(source: Repository, logs: Iterable[_Log], save: Save) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:

        def copies() -> Iterator[tuple[Path, Origin]]:
            for path, repository in logs:
                (copy := Path(folder, posixpath.basename(path))).write_bytes(source.contents(path))
                yield copy, Origin(repository)
                copy.unlink()

        harvest = importer.gather(copies(), save)
    calls = Counter(imported=harvest.imported.total())
    for (_, cause), count in harvest.left_out.items():
        calls[f"left out: {cause.value}"] += count
    return calls
