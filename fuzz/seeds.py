"""Writes the fuzzer's first inputs to a directory: small cases of each family and wrapper."""

import sys
from collections import defaultdict
from pathlib import Path

from conformance import corpus
from tests.engine import replies

from .target import GNU, REVERSE, SEPARATOR

_OLDER_FORMATS = (
    b"*** f\n--- f\n***************\n*** 1,2 ****\n  one\n! two\n--- 1,2 ----\n  one\n! 2\n",
    b"Index: f\n2c2\n< two\n---\n> 2\n",
)


def seeds() -> list[bytes]:
    families = defaultdict(list)
    for case in corpus.load().cases:
        if case.patch:
            path, file = next(iter(case.before.items()), ("f", None))
            patch = case.patch.replace(path.encode(), b"f")
            families[case.family].append((patch, file.data if file else b"", case.reverse))
    chosen = [(patch, b"one\ntwo\n", False) for patch in _OLDER_FORMATS]
    for make in (replies.EDITS | replies.CREATIONS | replies.FENCES).values():
        reply = make("f") + "\n" + replies.v4a("d/g").replace(replies.CHANGE, "-one\n")
        chosen.append((reply.encode(), replies.BEFORE.encode(), False))
    for cases in families.values():
        chosen += sorted(cases, key=lambda case: len(case[0]) + len(case[1]))[:2]
    return [
        bytes([mode | REVERSE * reverse]) + patch + SEPARATOR + source
        for patch, source, reverse in chosen
        for mode in ((0, GNU) if b"\n+++ " in patch or patch in _OLDER_FORMATS else (0,))
    ]


if __name__ == "__main__":
    for number, seed in enumerate(seeds()):
        Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
