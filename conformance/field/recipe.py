"""The sources of the field corpus: where each is, who made it, and how it becomes cases.

A case's family is its source's name, and its `about` is the model that wrote it.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from .. import corpus
from ..case import Case
from ..logs.packing import Packer
from ..logs.repository import Repository
from . import replies
from .clones import Clones, Unavailable


@dataclass(frozen=True)
class Source:
    name: str
    repository: str
    commit: str
    licence: str
    holds: str
    cases: Callable[[Repository, Clones], Iterable[Case]]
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
        "Replies with SEARCH/REPLACE blocks: each `output.jsonl` of three earlier commits",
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
)


def load(source: Source, base: str, cache: Path) -> corpus.Corpus:
    """The source's cases, from the cache if it has the pinned corpus."""
    directory = cache / "corpora" / f"{source.name}-{source.hash}"
    if not directory.exists():
        directory = _build(source, Clones(base, cache / "clones"), directory.parent)
    return corpus.load(directory)


def _build(source: Source, clones: Clones, corpora: Path) -> Path:
    print(f"building the cases of {source.name}", file=sys.stderr)
    corpora.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=corpora) as temporary:
        stage, seen = Path(temporary, "corpus"), set()
        with corpus.Writer(stage) as writer:
            packer = Packer(writer)
            for case in source.cases(clones.at(source.repository, source.commit), clones):
                if case.id not in seen:
                    seen.add(case.id)
                    name = f"{source.name}-{case.id.rpartition('-')[2]}"
                    packer.add(replace(case, id=name, family=source.name))
            if not seen:
                raise Unavailable(f"{source.repository} holds no edit")
            writer.commit({"version": "unversioned"})
        built = corpus.load(stage).hash[:12]
        if built != source.hash:
            print(f"{source.name} has the hash {built}, not {source.hash}", file=sys.stderr)
        directory = corpora / f"{source.name}-{built}"
        shutil.rmtree(directory, ignore_errors=True)
        os.rename(stage, directory)
    return directory
