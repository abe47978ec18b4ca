"""Finds the logs, gives each record to the reader that claims it, and sums up."""

from __future__ import annotations

import os
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from .. import corpus
from ..case import Case
from ..display import visible
from ..errors import HarnessError
from .claude_code import ClaudeCode
from .codex import Codex
from .harvest import Harvest, Kind
from .messages import Messages
from .packing import Packer
from .plain import Plain
from .predictions import Predictions
from .reader import Reader
from .records import Damage, event_files, records
from .repository import Origin
from .text_editor import OpenHands, Trae

_READERS = (ClaudeCode, Codex, Trae, OpenHands, Predictions, Messages, Plain)
_BESIDE_LOGS = ("journal.json", "base_state.json")
_MOST_NAMED = 10  # damaged lines, in one log
_PATIENCE = 1_000  # records that nobody claims, before a file is called unknown


def import_logs(given: Sequence[Path], out: Path, origin: Origin) -> str:
    """Write the corpus, and return the summary."""
    for path in given:
        if not path.exists():
            raise HarnessError(f"{path} does not exist")
    logs = list({log.resolve(): log for path in given for log in _logs(path, out)}.values())
    sizes = [log.stat().st_size if log.is_file() else 0 for log in logs]
    with (
        corpus.Writer(out) as writer,
        tqdm(total=sum(sizes), unit="B", unit_scale=True, disable=None, leave=False) as bar,
    ):
        harvest = gather(((log, origin) for log in logs), Packer(writer).add, bar.update)
        if harvest.logs["unknown"] == len(logs):
            raise HarnessError(
                "found no log of Claude Code, Codex, TRAE or OpenHands, no list of messages, "
                "no predictions and no plain JSONL"
            )
        if not harvest.imported:
            raise HarnessError(
                f"no call could be imported, so nothing was written\n{_counts(harvest)}"
            )
        writer.commit({"version": "unversioned"})
    return visible(
        f"{_counts(harvest)}\ncorpus: {out}\n"
        "It holds your source code: every file that was edited, whole. So will a report on it.\n"
        "Share them only as you would share that source."
    )


def gather(
    logs: Iterable[tuple[Path, Origin]],
    save: Callable[[Case], None],
    advance: Callable[[int], object] = lambda size: None,
) -> Harvest:
    """`advance` hears how many more bytes were read."""
    with tempfile.TemporaryFile() as spool:
        harvest = Harvest(save, spool)
        for log, origin in logs:
            harvest.logs += _read(log, harvest, origin, advance)
        harvest.finish()
    return harvest


def _logs(path: Path, out: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=lambda error: _warn(str(error))):
        folders[:] = sorted(
            name
            for name in folders
            if name != ".git" and Path(folder, name).resolve() != out.resolve()
        )
        if event_files(Path(folder)):
            yield Path(folder)
            continue
        for name in sorted(names):
            if not name.startswith(_BESIDE_LOGS) and Path(folder, name).is_file():
                yield Path(folder, name)


def _read(
    log: Path, harvest: Harvest, origin: Origin, advance: Callable[[int], object]
) -> Counter[str]:
    readers: dict[type[Reader], Reader] = {}
    named: list[str] = []
    damaged = 0
    for count, (number, record) in enumerate(records(log, advance)):
        if not isinstance(record, Damage):
            if kind := next((kind for kind in _READERS if kind.claims(record)), None):
                if kind not in readers:
                    readers[kind] = kind(log, harvest, origin)
                try:
                    readers[kind].read(record)
                except (TypeError, AttributeError, LookupError, RecursionError) as error:
                    record = Damage(f"not in the shape of a log of {kind.agent} ({error})")
            elif readers.keys() == {Plain}:
                record = Damage("a plain record needs 'file' and 'edit'")
        if isinstance(record, Damage):
            damaged += 1
            named += [f"line {number}: {record.cause}"] * (damaged <= _MOST_NAMED)
            for reader in readers.values():
                reader.skip_damage(record.remains)
        if not readers and count > _PATIENCE:
            break
    for reader in readers.values():
        reader.close()
    if not readers:
        _warn(f"{log}: unknown log, skipped" + "".join(f" ({cause})" for cause in named[:1]))
        return Counter(unknown=1)
    for cause in named:
        _warn(f"{log}, {cause}")
    if damaged > len(named):
        _warn(f"{log}: {damaged - len(named):,} more damaged lines")
    return Counter(read=1, damaged=damaged)


def _warn(message: str) -> None:
    tqdm.write(visible(message), file=sys.stderr)


def _counts(harvest: Harvest) -> str:
    logs = harvest.logs
    lines = [
        f"logs read: {logs['read']:,}; unknown: {logs['unknown']:,}; "
        f"damaged lines: {logs['damaged']:,}; repeated calls: {harvest.repeats:,}",
        f"imported: {harvest.imported.total():,}",
    ]
    for agent in sorted({agent for agent, _ in harvest.imported}):
        counts = {kind.value[2]: harvest.imported[agent, kind] for kind in Kind}
        lines += [f"{count:9,}  {agent}: {kind}" for kind, count in counts.items() if count]
    lines.append(f"left out: {harvest.left_out.total():,}")
    for (agent, cause), count in harvest.left_out.most_common():
        lines.append(f"{count:9,}  {agent}: {cause.value}")
    if not harvest.imported and not harvest.left_out:
        lines.append("The logs hold no edit call.")
    return "\n".join(lines)
