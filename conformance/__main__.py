"""`python -m conformance`, installed as `purepatch-conformance`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.util import find_spec

_EXTRA = ("jinja2", "jsonschema_rs", "matplotlib", "tabulate", "tqdm")


def main(argv: Sequence[str] | None = None) -> int:
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        print(
            f"purepatch-conformance needs the `conformance` extra ({', '.join(missing)} missing).\n"
            "In a clone of purepatch, run: pip install '.[conformance]'",
            file=sys.stderr,
        )
        return 2
    from . import cli

    return cli.main(sys.argv[1:] if argv is None else argv)


if __name__ == "__main__":
    sys.exit(main())
