"""The worker's end of the protocol, for the adapters and the benchmarks.

They run in a peer's environment, and load this file by its path: it imports nothing of ours.
"""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Callable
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
