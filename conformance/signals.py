"""Turns the signals that end a run into an exception, so that what it started is ended too."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_put_off: list[int] | None = None  # within `unbroken`, the signals that have come


class Stopped(KeyboardInterrupt):
    """A signal ended the run. `finished` has the results so far, in the order of their items."""

    def __init__(self, number: int, cause: str = "") -> None:
        super().__init__(cause or f"stopped by {signal.Signals(number).name}")
        self.status = 2 if cause else 128 + number
        self.finished: list[Any] = []


@contextmanager
def stoppable() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind as Ctrl-C does."""
    with ExitStack() as stack:
        for number in _STOPS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                with suppress(ValueError):  # only the main thread can have signals
                    stack.callback(signal.signal, number, signal.signal(number, stop))
        yield


@contextmanager
def unbroken() -> Iterator[None]:
    """Puts a stop off, for as long as it takes to start a process and arrange for its end.

    A signal mask would do that too, but the process would inherit it.
    """
    global _put_off
    arrived: list[int] = []
    _put_off = arrived
    try:
        yield
    finally:
        _put_off = None
        if arrived:
            raise Stopped(arrived[0])


def stop(number: int, _frame: object) -> None:
    ignore_stops()  # a second one must not cut the tidying short
    if _put_off is None:
        raise Stopped(number)
    _put_off.append(number)


def ignore_stops() -> None:
    for number in _STOPS:
        signal.signal(number, lambda *_: None)
