"""`python -m conformance.stand_in`: exits 1 if the two commands differ on any trial."""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import purepatch.gnu  # noqa: F401  (imported once, not in each trial's process)

from ..errors import HarnessError
from ..patchers.commands import gnu_patch
from . import trial
from .compare import difference
from .families import FAMILIES


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m conformance.stand_in", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--size", type=int, default=400, metavar="N", help="trials a family (400)")
    parser.add_argument("--family", action="append", choices=list(FAMILIES))
    parser.add_argument("--show", type=int, default=5, metavar="N", help="differences to print (5)")
    args = parser.parse_args(argv)
    if args.size < 1:
        parser.error("--size must be 1 or more")
    try:
        reference = gnu_patch("gnu-patch")
    except HarnessError as error:
        print(error, file=sys.stderr)
        return 2
    examine = partial(difference, gnu=partial(trial.program, reference.argv[0]), ours=trial.ours)
    differences: list[str] = []
    with ProcessPoolExecutor() as pool:
        for name in args.family or FAMILIES:
            trials = list(FAMILIES[name](args.seed, args.size))
            found = list(filter(None, pool.map(examine, trials, chunksize=20)))
            print(f"{name}: {len(trials)} trials, {len(found)} differ", flush=True)
            differences += found
    for text in differences[: args.show]:
        print(text)
    verdict = "DIFFERS from" if differences else "agrees with"
    print(f"purepatch-gnu {verdict} GNU patch {reference.version} (seed {args.seed})")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
