"""Makes a request to stop unwind a command as Ctrl-C does. The library never uses this."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Stopped(KeyboardInterrupt):
    """Its argument is the signal's number."""


@contextmanager
def as_interrupts() -> Iterator[None]:
    """SIGTERM and SIGHUP raise `Stopped`, unless they were ignored, as under `nohup`."""
    taken: list[int] = []

    def stop(number: int, _: object) -> None:
        for each in taken:  # a second request must not cut the cleaning up short
            signal.signal(each, lambda *_: None)
        raise Stopped(number)

    try:
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number is not None and signal.getsignal(number) == signal.SIG_DFL:
                with suppress(ValueError):  # only the main thread can handle signals
                    signal.signal(number, stop)
                    taken.append(number)
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


def status(interrupt: KeyboardInterrupt) -> int:
    """The exit status by which a shell reports the signal."""
    return 128 + int(interrupt.args[0] if isinstance(interrupt, Stopped) else signal.SIGINT)
