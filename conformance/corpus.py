"""A directory of cases: reading it, writing it, and freezing the shared one."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import case_json, scenarios
from .case import Case
from .errors import HarnessError
from .scenarios import sources, tools

FORMAT = 1
VERSION = "1"  # of the shared corpus; raise it when a released case changes
_MANIFEST, _SOURCES = "manifest.json", "sources.json"
# How many cases of a family are frozen. Together they must stay under 3 MB.
_FROZEN = {"clean": 200, "drifted": 100, "rotted": 100, "adversarial": 400, "field": None}
_FROZEN_OTHERWISE = 12


class CorpusError(HarnessError):
    """A corpus cannot be read or written. The message names the case and the cause."""


@dataclass(frozen=True)
class Corpus:
    cases: list[Case]
    hash: str
    version: str


def shipped() -> Path:
    """Inside the package once installed, and beside it in a checkout."""
    here = Path(__file__).resolve().parent
    return here / "corpora" if (here / "corpora").is_dir() else here.parent / "corpora"


def load(dir: Path | str | None = None) -> Corpus:
    directory = shipped() if dir is None else Path(dir)
    manifest = _manifest(directory)
    names = sorted(path.name for path in directory.glob("*.jsonl"))
    if not names:
        raise CorpusError(f"{directory} is no corpus: it has no .jsonl file for a manifest to list")
    shared: dict[str, str] = {}
    if (directory / _SOURCES).exists():
        names.append(_SOURCES)
        shared = _json_object(directory / _SOURCES)
        if not all(isinstance(text, str) for text in shared.values()):
            raise CorpusError(f"{directory / _SOURCES}: every source must be a string")
    files = {name: (directory / name).read_bytes() for name in names}

    cases: dict[str, Case] = {}
    for name in files:
        if name != _SOURCES:
            _read_cases(directory / name, files[name], shared, cases)
    if not cases:
        raise CorpusError(f"{directory} holds no case")
    digests = _digests(files)
    if manifest is None:
        return Corpus(list(cases.values()), _hash(digests), "unversioned")
    if manifest["files"] != digests or manifest["hash"] != _hash(digests):
        listed = manifest["files"]
        changed = [name for name in {*listed, *digests} if listed.get(name) != digests.get(name)]
        raise CorpusError(
            f"{directory}: {min(changed, default='the hash')} does not agree with the manifest; "
            f"delete {_MANIFEST} to run these cases as a corpus of your own"
        )
    return Corpus(list(cases.values()), manifest["hash"], manifest["version"])


def write(cases: Iterable[Case], dir: Path | str) -> None:
    """Save cases with their files spelled out. Only an earlier corpus is replaced."""
    _write(cases, Path(dir), {}, {"version": "unversioned"})


def freeze(dir: Path | str) -> None:
    """Generate the shared corpus again."""
    cases = [
        case
        for name in scenarios.FAMILIES
        for case in scenarios.generate(families=[name], limit=_FROZEN.get(name, _FROZEN_OTHERWISE))
    ]
    shared = {source.path: source.text for source in sources.built_in()}
    _write(cases, Path(dir), shared, {"version": VERSION, "made_with": tools.versions()})


def _write(
    cases: Iterable[Case], directory: Path, shared: case_json.Shared, facts: Mapping[str, object]
) -> None:
    files: dict[str, bytes] = defaultdict(bytes)
    counts: Counter[str] = Counter()
    for case in cases:
        line = case_json.encode(case, shared)
        try:
            case_json.decode(json.loads(line), case.family, shared)
        except ValueError as error:
            raise CorpusError(f"case {case.id!r}: {error}") from None
        files[f"{case.family}.jsonl"] += f"{line}\n".encode()
        counts[case.family] += 1
    if shared:
        files[_SOURCES] = _pretty(shared)

    earlier = (_manifest(directory) or {}).get("files", {})
    present = {p.name: p.read_bytes() for g in ("*.jsonl", _SOURCES) for p in directory.glob(g)}
    for name, digest in _digests(present).items():
        if earlier.get(name) != digest:
            raise CorpusError(f"{directory / name} is not as a manifest lists it: move it away")
    directory.mkdir(parents=True, exist_ok=True)
    for name in present:
        (directory / name).unlink()
    digests = _digests(files)
    files[_MANIFEST] = _pretty(
        {"format": FORMAT, **facts, "hash": _hash(digests), "cases": counts, "files": digests}
    )
    for name, data in files.items():
        (directory / name).write_bytes(data)


def _read_cases(path: Path, data: bytes, shared: case_json.Shared, cases: dict[str, Case]) -> None:
    for number, line in enumerate(data.split(b"\n"), 1):
        if not line.strip():
            continue
        record = None
        try:
            record = json.loads(line.decode("utf-8-sig"))
            case = case_json.decode(record, path.stem, shared)
            if cases.setdefault(case.id, case) is not case:
                raise ValueError("an earlier case has the same id")
        except (ValueError, RecursionError) as error:
            named = isinstance(record, dict) and "id" in record
            which = f", case {record['id']!r}" if record and named else ""
            cause = f"not JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else error
            raise CorpusError(f"{path}, line {number}{which}: {cause}") from None


def _manifest(directory: Path) -> dict[str, Any] | None:
    path = directory / _MANIFEST
    if not path.exists():
        return None
    manifest = _json_object(path)
    match manifest:
        case {"format": int(format)} if format > FORMAT:
            raise CorpusError(
                f"{path}: the corpus has format {format}, newer than this harness's {FORMAT}; "
                "upgrade purepatch"
            )
        case {"format": int(), "version": str(), "hash": str(), "files": dict()}:
            return manifest
    raise CorpusError(f"{path}: a manifest needs 'format', 'version', 'hash' and 'files'")


def _json_object(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{path}: not JSON: {error}") from None
    if not isinstance(value, dict):
        raise CorpusError(f"{path}: not a JSON object")
    return value


def _pretty(value: object) -> bytes:
    return f"{json.dumps(value, indent=1)}\n".encode()


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}


def _hash(digests: Mapping[str, str]) -> str:
    """The hash of what `sha256sum` prints for the files, so that a shell can check it."""
    listing = "".join(f"{digest}  {name}\n" for name, digest in digests.items())
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
