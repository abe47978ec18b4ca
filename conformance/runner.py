"""The one pool of processes. Threads would share a lock and spoil each other's timings."""

from __future__ import annotations

import multiprocessing
import signal
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from tqdm import tqdm

from .case import Case
from .errors import HarnessError
from .judge import attempt
from .patchers.base import Patcher
from .results import Row, rows_for
from .scratch import remove
from .signals import Stopped as Stopped  # part of what `spread` promises
from .signals import ignore_stops, stop, stoppable

Examine = Callable[[Case, Sequence[Patcher], float], list[Row]]
Item = TypeVar("Item")
Result = TypeVar("Result")

_TIDYING_SECONDS = 10


def evaluate(case: Case, patchers: Sequence[Patcher], timeout: float) -> list[Row]:
    return rows_for(case, [(patcher, attempt(case, patcher, timeout)) for patcher in patchers])


def run(
    examine: Examine, cases: Sequence[Case], patchers: Sequence[Patcher], jobs: int, timeout: float
) -> list[Row]:
    """The rows that `examine` gives for every case, in the order of the cases."""
    done = spread(lambda case: examine(case, patchers, timeout), cases, jobs, patchers)
    return list(chain.from_iterable(done))


def spread(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int,
    patchers: Sequence[Patcher] = (),
) -> list[Result]:
    """`work` on every item, in forked processes, each of which closes `patchers` when it ends.

    However the run ends, no process of it is left. A signal raises `Stopped`.
    """
    done: dict[int, Result] = {}
    try:
        with stoppable(), _pool(min(jobs, len(items)), work, items, patchers) as pool:
            _collect(pool, len(items), done)
    except Stopped as stopped:
        stopped.finished = [done[index] for index in sorted(done)]
        raise
    return [done[index] for index in range(len(items))]


@contextmanager
def _pool(
    jobs: int, work: Callable[[Item], object], items: Sequence[Item], patchers: Sequence[Patcher]
) -> Iterator[dict[Connection, BaseProcess]]:
    context = multiprocessing.get_context("fork")
    pool: dict[Connection, BaseProcess] = {}
    space = tempfile.mkdtemp(prefix="conformance-run-")  # a signal can cut a case's tidying short

    def serve(pipe: Connection, parents: list[Connection]) -> None:
        for inherited in parents:
            inherited.close()  # or this process would never see that the parent is gone
        tempfile.tempdir = space
        _serve(pipe, lambda index: work(items[index]), patchers)

    try:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            with theirs:
                child = context.Process(target=serve, args=(theirs, [*pool, ours]))
                child.start()
                pool[ours] = child
        yield pool
    except BaseException:
        for process in pool.values():
            process.terminate()
        raise
    finally:
        for pipe in pool:
            pipe.close()
        for process in pool.values():
            process.join(_TIDYING_SECONDS)
            process.kill()
        remove(space)


def _collect(pool: dict[Connection, BaseProcess], count: int, done: dict[int, Any]) -> None:
    waiting = iter(range(count))
    busy: dict[Connection, int] = {}

    def hand_out(pipe: Connection) -> None:
        if (index := next(waiting, None)) is not None:
            busy[pipe] = index
            pipe.send(index)

    for pipe in pool:
        hand_out(pipe)
    with tqdm(total=count, unit="case", disable=None, leave=False) as bar:
        while busy:
            for pipe in cast(list[Connection], wait(list(busy))):
                try:
                    result, error = pipe.recv()
                except (EOFError, OSError):
                    raise Stopped(0, "a process of the pool was killed") from None
                if error:
                    raise error
                done[busy.pop(pipe)] = result
                hand_out(pipe)
                bar.update()


def _serve(pipe: Connection, work: Callable[[int], object], patchers: Sequence[Patcher]) -> None:
    signal.signal(signal.SIGTERM, stop)
    with suppress(Stopped, EOFError, ConnectionError), ExitStack() as stack:
        for patcher in patchers:
            stack.enter_context(closing(patcher))
        stack.callback(ignore_stops)
        while True:
            index = pipe.recv()
            try:
                answer = work(index), None
            except (HarnessError, OSError) as error:
                pipe.send((None, error))
            except Exception:
                pipe.send((None, RuntimeError(traceback.format_exc())))
            else:
                pipe.send(answer)
