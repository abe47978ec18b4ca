"""What the commands share: signals and the standard streams. The library never uses this."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from ._errors import ParseError
from ._limits import MAX_PATCH_SIZE, PATCH_TOO_LARGE
from ._text import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO, TextIO


class Stopped(KeyboardInterrupt):
    """Its argument is the signal's number."""


@contextmanager
def as_interrupts() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind as Ctrl-C does, unless they were ignored, as under `nohup`."""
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


def opened(name: str) -> AbstractContextManager[BinaryIO]:
    """A file to read, or standard input for "-"."""
    return nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb")


def read_patch(name: str, room: int = MAX_PATCH_SIZE) -> bytes:
    with opened(name) as file:
        is_too_large = name != "-" and os.fstat(file.fileno()).st_size > room  # a pipe has no size
        if is_too_large or len(data := file.read(room + 1)) > room:
            raise ParseError(PATCH_TOO_LARGE, code="too-large")
    return data


def is_input_piped() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()


def write(stream: TextIO | None, text: str) -> None:
    """Raises `OSError` once, if the stream fails. After that, what is written to it is dropped."""
    if stream is None:
        return
    try:
        stream.buffer.write(encode(text))
        stream.flush()
    except OSError:
        # Python flushes again as it exits, which would fail again and change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
