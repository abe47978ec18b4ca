"""Which cases a command is about: their source, then the options that narrow it."""

from __future__ import annotations

import difflib
import hashlib
from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from . import corpus, scenarios, topics
from .case import Case
from .errors import HarnessError
from .groups import grouped
from .results import digest


@dataclass(frozen=True)
class Selection:
    cases: list[Case]
    hash: str  # the same for every shard of a run
    name: str
    # For each row of results: `corpus_cases`, the source's size if that is known, and a profile's.
    extent: dict[str, object]


def select(args: Namespace, *, generate: bool = False) -> Selection:
    """With no source named: the shipped corpus, or fresh scenarios if `generate` is set."""
    if args.seed is not None and (args.corpus or (args.from_git and not args.damage)):
        raise HarnessError("--seed is for generated cases, not for --corpus or --from-git")
    if args.drift and not args.from_git:
        raise HarnessError("--drift needs --from-git REPO")
    if args.damage and (args.drift or not args.from_git):
        raise HarnessError("--damage needs --from-git REPO, without --drift")
    for directory in filter(None, (args.corpus, args.from_tree, args.from_git)):
        if not directory.is_dir():
            raise HarnessError(f"{directory} is not a directory")

    content_hash = None
    if args.drift:
        cases = scenarios.drift_from_git(args.from_git, limit=args.limit)
        name = f"the drift in the history of {args.from_git.resolve().name}"
    elif args.from_git and not args.damage:
        cases = scenarios.from_git(args.from_git, limit=args.limit)
        name = f"the commits of {args.from_git.resolve().name}"
    elif args.damage or args.from_tree or args.seed is not None or (generate and not args.corpus):
        families, seed = _matching(args.family, scenarios.FAMILIES), args.seed or 0
        cases = scenarios.generate(
            seed=seed,
            tree=args.from_tree,
            commits=args.from_git,
            families=families,
            limit=args.limit,
        )
        sources = f"the tree {args.from_tree.resolve().name}" if args.from_tree else "our sources"
        sources = f"the commits of {args.from_git.resolve().name}" if args.damage else sources
        name = f"the scenarios of seed {seed}, on {sources}"
    else:
        loaded = corpus.load(args.corpus)
        cases, content_hash = loaded.cases, loaded.hash
        name = f"the purepatch corpus, version {loaded.version}"
        if args.corpus:
            name = f"the corpus in {args.corpus.resolve().name}"

    if not cases:
        raise HarnessError(f"there is no case in {name}")
    # Cases made at run time are made only as far as they are wanted.
    is_whole = content_hash or not (args.limit or args.family)
    extent: dict[str, object] = {"corpus_cases": len(cases) if is_whole else None}
    kept = _narrow(cases, _matching(args.family, {case.family for case in cases}), args.limit)
    if args.profile == "strict":
        kept = [case for case in kept if _is_strict(case)]
        if not kept:
            raise HarnessError(f"--profile strict leaves none of these cases of {name}")
        size = sum(map(_is_strict, cases)) if is_whole else None
        extent |= {"profile": args.profile, "profile_cases": size}
    content_hash = content_hash or hashlib.sha256("".join(map(digest, kept)).encode()).hexdigest()
    kept = _named(kept, args.case, cases) if args.case else kept
    return Selection(kept, content_hash, name, extent)


def shard(cases: Sequence[Case], part: int, parts: int) -> Sequence[Case]:
    if part > len(cases):
        raise HarnessError(f"shard {part}/{parts} is empty: there are only {len(cases)} cases")
    return cases[part - 1 :: parts]


def unknown(what: str, name: str, known: Collection[str]) -> HarnessError:
    close = difflib.get_close_matches(name, known)
    hint = f"did you mean {' or '.join(close)}?" if close else "`list` shows what there is"
    return HarnessError(f"no {what} is named {name!r}; {hint}")


def _is_strict(case: Case) -> bool:
    return topics.is_well_formed(case.family) and case.basis != "policy"


def _matching(patterns: Sequence[str] | None, families: Collection[str]) -> list[str] | None:
    if not patterns:
        return None
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in families):
            raise unknown("family", pattern, families)
    return [name for name in families if any(fnmatchcase(name, p) for p in patterns)]


def _named(kept: Sequence[Case], names: Sequence[str], cases: Sequence[Case]) -> list[Case]:
    by_name = {case.id: case for case in kept}
    for name in names:
        if name not in by_name:
            if any(case.id == name for case in cases):
                raise HarnessError(f"--profile, --family or --limit leaves out the case {name!r}")
            raise unknown("case", name, by_name)
    return [by_name[name] for name in dict.fromkeys(names)]


def _narrow(cases: Sequence[Case], families: list[str] | None, limit: int | None) -> list[Case]:
    parts = grouped(cases, lambda case: case.family)
    kept = {case.id for family in families or parts for case in parts[family][:limit]}
    return [case for case in cases if case.id in kept]
