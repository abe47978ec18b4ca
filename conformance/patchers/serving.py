"""The worker's end of the protocol, for the adapters and the benchmarks.

    python -I serving.py ADAPTER VERSION [DIRECTORY TO IMPORT FROM]

It runs in a peer's environment, where the harness is not installed.
"""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

Message = dict[str, Any]
Handler = Callable[[Message], Message]


def serve(start: Callable[[], tuple[Message, Handler]]) -> None:
    """`start` imports the library, and gives the greeting and what answers a request."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not be taken for a reply
    hello, handle = start()
    print(json.dumps({"protocol": 2, **hello}), file=replies, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = handle(request)
        except Exception as error:
            reply = {"status": "crashed", "message": traceback.format_exception_only(error)[-1]}
        print(json.dumps({"id": request["id"], "seconds": 0, **reply}), file=replies, flush=True)


@cache
def adapters() -> Any:
    """By its path: with the checkout on `sys.path`, our engine would hide PyPI's purepatch."""
    spec = spec_from_file_location("adapters", Path(__file__).parent / "adapters" / "__init__.py")
    assert spec and spec.loader
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if __name__ == "__main__":
    serve(partial(adapters().start, *sys.argv[1:]))
