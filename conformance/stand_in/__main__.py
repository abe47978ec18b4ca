"""`python -m conformance.stand_in`: exits 1 if the two commands differ on any trial.

GNU patch and purepatch-gnu get the same trees, patches and command lines, and must agree on the
exit status, the messages and the whole tree, but for the differences that `known` names. The
trials are random: a seed that fails may have found a rare difference that has no name yet.
Set TMPDIR=/dev/shm, as GNU patch's backups vary where inode numbers are reused, as on ext4.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from functools import partial

import purepatch.gnu._command  # noqa: F401  (once, not in each trial's process)

from ..errors import HarnessError
from ..patchers.commands import gnu_patch
from ..runner import Stopped, spread
from ..scenarios.backports import drift_from_git
from . import merges, trial
from .compare import DIFFERS, SAME, examine
from .families import FAMILIES


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.stand_in", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--size", type=int, default=300, metavar="N", help="trials a family (300)")
    parser.add_argument("--family", action="append", choices=list(FAMILIES))
    parser.add_argument("--from-git", metavar="REPO", help="merge its real drift, and nothing else")
    parser.add_argument("--show", type=int, default=5, metavar="N", help="differences to print (5)")
    args = parser.parse_args(argv)
    if args.size < 1:
        parser.error("--size must be 1 or more")
    try:
        reference = gnu_patch("gnu-patch")
        drift = drift_from_git(args.from_git, args.size) if args.from_git else None
    except HarnessError as error:
        print(error, file=sys.stderr)
        return 2
    judge = partial(examine, gnu=partial(trial.program, reference.argv[0]), ours=trial.ours)
    differences: list[str] = []
    for name in (args.family or FAMILIES) if drift is None else ["merge-history"]:
        drawn = FAMILIES[name](args.seed, args.size) if drift is None else merges.of_cases(drift)
        trials = list(drawn)
        try:
            verdicts = spread(judge, trials, os.cpu_count() or 1)
        except Stopped as stop:
            return stop.status
        counts = Counter({SAME: 0, DIFFERS: 0})
        counts.update(verdict for verdict, _ in verdicts)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        print(f"{name}: {len(trials)} trials: {tally}", flush=True)
        differences += [account for _, account in verdicts if account]
    for text in differences[: args.show]:
        print(text)
    verdict = "DIFFERS from" if differences else "agrees with"
    print(f"purepatch-gnu {verdict} GNU patch {reference.version} (seed {args.seed})")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
