"""A directory of cases: reading it, writing it, and freezing the shared one."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import case_json, scenarios, schemas
from .case import Case
from .errors import HarnessError
from .scenarios import sources, tools

FORMAT = 2  # adds `says`; a corpus of format 1 is read as it is
VERSION = "3"  # of the shared corpus; raise it when a released case changes
_MANIFEST, _SOURCES = "manifest.json", "sources.json"
# How many cases of a family are frozen. Together they must stay under 6 MB.
_FROZEN = {"clean": 200, "drifted": 100, "rotted": 100, "adversarial": 400}
_FROZEN_LOOK_ALIKES, _FROZEN_OTHERWISE, _ONE_IN = 30, 12, 3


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

    cases: dict[str, Case] = {}
    for name in names:
        if name != _SOURCES:
            with (directory / name).open("rb") as lines:
                _read_cases(directory / name, lines, shared, cases)
    if not cases:
        raise CorpusError(f"{directory} holds no case")
    digests = _digests(directory, names)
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
        for name, family in scenarios.FAMILIES.items()
        for case in scenarios.generate(families=[name], limit=_frozen(family))
    ]
    shared = {source.path: source.text for source in sources.built_in() + sources.repetitive()}
    _write(cases, Path(dir), shared, {"version": VERSION, "made_with": tools.versions()})


def _frozen(family: scenarios.Family) -> int | None:
    if family.gate == "field":
        return None
    if family.gate == "look-alike":
        return _FROZEN_LOOK_ALIKES
    return _FROZEN.get(family.name, min(_FROZEN_OTHERWISE, family.size // _ONE_IN))


def _write(
    cases: Iterable[Case], directory: Path, shared: case_json.Shared, facts: Mapping[str, object]
) -> None:
    with Writer(directory) as writer:
        for name, text in shared.items():
            writer.add_source(name, text)
        for case in cases:
            try:
                writer.add(case, case_json.encode(case, shared), shared)
            except ValueError as error:
                raise CorpusError(f"case {case.id!r}: {error}") from None
        writer.commit(facts)


class Writer(ExitStack):
    """Streams cases to a staging folder. The directory changes only at `commit`."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self._directory = directory
        self._replaceable()
        directory.mkdir(parents=True, exist_ok=True)
        self._stage = Path(self.enter_context(TemporaryDirectory(prefix=".new-", dir=directory)))
        self._files: set[str] = set()
        self._counts: Counter[str] = Counter()

    def add(self, case: Case, line: str, shared: case_json.Shared) -> None:
        """`line` is the case as JSON. A ValueError says why it would not load."""
        case_json.decode(json.loads(line), case.family, shared)
        self._append(f"{case.family}.jsonl", f"{line}\n")
        self._counts[case.family] += 1

    def add_source(self, name: str, text: str) -> None:
        opening = "," if _SOURCES in self._files else "{"
        self._append(_SOURCES, f"{opening}\n {json.dumps(name)}: {json.dumps(text)}")

    def commit(self, facts: Mapping[str, object]) -> None:
        if _SOURCES in self._files:
            self._append(_SOURCES, "\n}\n")
        digests = _digests(self._stage, self._files)
        about = {"hash": _hash(digests), "cases": self._counts, "files": digests}
        self._append(_MANIFEST, json.dumps({"format": FORMAT, **facts, **about}, indent=1) + "\n")
        for name in self._replaceable():
            (self._directory / name).unlink()
        for name in self._files:
            (self._stage / name).replace(self._directory / name)

    def _append(self, name: str, text: str) -> None:
        with (self._stage / name).open("ab") as file:
            file.write(text.encode())
        self._files.add(name)

    def _replaceable(self) -> list[str]:
        directory = self._directory
        earlier = (_manifest(directory) or {}).get("files", {})
        present = [path.name for glob in ("*.jsonl", _SOURCES) for path in directory.glob(glob)]
        for name, digest in _digests(directory, present).items():
            if earlier.get(name) != digest:
                raise CorpusError(f"{directory / name} is not as a manifest lists it: move it away")
        return present


def _read_cases(
    path: Path, lines: Iterable[bytes], shared: case_json.Shared, cases: dict[str, Case]
) -> None:
    for number, line in enumerate(lines, 1):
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
    try:
        schemas.check(manifest, "manifest")
    except ValueError as error:
        raise CorpusError(f"{path}: {error}") from None
    return manifest


def _json_object(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise CorpusError(f"{path}: not JSON: {error}") from None
    if not isinstance(value, dict):
        raise CorpusError(f"{path}: not a JSON object")
    return value


def _digests(directory: Path, names: Iterable[str]) -> dict[str, str]:
    digests = {name: hashlib.sha256() for name in sorted(names)}
    for name, digest in digests.items():
        with (directory / name).open("rb") as file:
            while piece := file.read(1 << 20):
                digest.update(piece)
    return {name: digest.hexdigest() for name, digest in digests.items()}


def _hash(digests: Mapping[str, str]) -> str:
    """The hash of what `sha256sum` prints for the files, so that a shell can check it."""
    listing = "".join(f"{digest}  {name}\n" for name, digest in digests.items())
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
