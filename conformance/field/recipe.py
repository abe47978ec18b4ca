"""The sources of the field corpus: where each is, who made it, and how it becomes cases.

A case's family is its source's name, and its `about` is the model that wrote it.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .. import corpus
from ..case import Case
from ..judge import input_of
from ..logs.clones import Clones, Unavailable
from ..logs.packing import Packer
from ..logs.repository import Repository
from . import agent_logs, replies


@dataclass(frozen=True)
class Source:
    name: str
    repository: str
    commit: str
    licence: str
    holds: str
    # Saves the cases. For logs, it counts what became of the calls.
    read: Callable[[Repository, Clones, replies.Save], Counter[str] | None]
    hash: str  # how the hash of its corpus starts, when everything could be had


SOURCES = (
    Source(
        "swe-7b",
        "wyettzeng/SWE-bench",
        "3871a3ad069e2facedc5e6ffca146226b71352cb",
        "MIT",
        "Replies with diffs to SWE-bench tasks, most cut off by a token limit: `outputs/*.jsonl`",
        replies.swe_bench_outputs,
        "7a45618eeb42",
    ),
    Source(
        "agentless",
        "sreekarmolakalapalli/Agentless",
        "ad93e451f97c5095295fc64cd47e59d7914c1298",
        "MIT",
        "Replies with SEARCH/REPLACE blocks: each `output.jsonl` at 0e0c325, 1e1deae and b7f60c0",
        replies.agentless,
        "55dbeb86f0be",
    ),
    Source(
        "llm-patch",
        "trickl/llm-patch",
        "8099f70cf5e5c6bd7e552431022915ecdbe8100b",
        "MIT",
        "Diffs to C, Java, TypeScript and Python: `benchmarks/generated/**/diffs/*.diff`, less "
        "the guided ones",
        replies.llm_patch,
        "32bd6536b051",
    ),
    Source(
        "context-bench",
        "jiayuanz3/SWEContextBench",
        "31bb04155f52b184bf31b220e3cff0607ac9c953",
        "no licence file",
        "Logs of Claude Code 2.0: `cases/*Past Experience/*.jsonl`",
        agent_logs.context_bench,
        "474bfd781f96",
    ),
    Source(
        "fastxyz",
        "fastxyz/SWE-bench",
        "e7a9e2677429d338b77eb4907641ad4325b40eb8",
        "MIT",
        "Logs of Codex and of Claude Code 2.1: `results/*/*/transcripts/*.jsonl.gz`",
        agent_logs.fastxyz,
        "cdf2df7e6e81",
    ),
    Source(
        "iso-bench",
        "ISO-Bench/ISO-Bench",
        "9cc08ddd1011a34c49b43c22671ae639f16a21d3",
        "Apache-2.0",
        "Logs of TRAE, with most of the rejected calls: each `trajectory.json`",
        agent_logs.iso_bench,
        "8154d7f5148e",
    ),
)


@dataclass(frozen=True)
class Loaded:
    source: Source
    corpus: corpus.Corpus
    calls: dict[str, int]  # for logs: how many calls were imported, and left out for each cause


def load(source: Source, base: str, cache: Path) -> Loaded:
    """The source's cases, from the cache if it has the pinned corpus."""
    directory = cache / "corpora" / f"{source.name}-{source.hash}"
    if not directory.exists():
        directory = _build(source, Clones(base, cache), directory.parent)
    return Loaded(source, corpus.load(directory), _manifest(directory).get("calls", {}))


def _manifest(directory: Path) -> Any:
    return json.loads((directory / "manifest.json").read_bytes())


def _build(source: Source, clones: Clones, corpora: Path) -> Path:
    print(f"building the cases of {source.name}", file=sys.stderr)
    corpora.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=corpora) as temporary:
        stage = Path(temporary, "corpus")
        with corpus.Writer(stage) as writer:
            packer, seen = Packer(writer), set()

            def save(case: Case) -> None:
                parts = [input_of(case), *(file.data for file in case.before.values())]
                name = hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
                if name not in seen:
                    seen.add(name)
                    packer.add(replace(case, id=f"{source.name}-{name}", family=source.name))

            calls = source.read(clones.at(source.repository, source.commit), clones, save)
            if not seen:
                raise Unavailable(f"{source.repository} holds no edit")
            writer.commit({"version": "unversioned", "calls": calls or {}})
        built = _manifest(stage)["hash"][:12]
        if built != source.hash:
            print(f"{source.name} has the hash {built}, not {source.hash}", file=sys.stderr)
        directory = corpora / f"{source.name}-{built}"
        shutil.rmtree(directory, ignore_errors=True)
        os.rename(stage, directory)
    return directory
