"""Spreads cases over processes. Threads would share a lock and spoil each other's timings."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import Any

from tqdm import tqdm

from .case import Case
from .judge import attempt
from .patchers.base import Patcher
from .results import Row, rows_for

Examine = Callable[[Case, Sequence[Patcher], float], list[Row]]

_job: dict[str, Any] = {}  # in each process of the pool, what `run` was given


def evaluate(case: Case, patchers: Sequence[Patcher], timeout: float) -> list[Row]:
    return rows_for(case, [(patcher, attempt(case, patcher, timeout)) for patcher in patchers])


def run(
    examine: Examine, cases: Sequence[Case], patchers: Sequence[Patcher], jobs: int, timeout: float
) -> list[Row]:
    """The rows that `examine` gives for every case, in the order of the cases."""
    taken = multiprocessing.Value("q", 0)
    jobs = min(jobs, len(cases))
    with ProcessPoolExecutor(jobs, initializer=_receive, initargs=(cases, taken)) as pool:
        futures = [pool.submit(_work, examine, patchers, timeout) for _ in range(jobs)]
        try:
            with tqdm(total=len(cases), unit="case", disable=None, leave=False) as bar:
                while wait(futures, timeout=0.2).not_done:
                    bar.update(min(taken.value, len(cases)) - bar.n)
        finally:
            taken.value = len(cases)
        done = {index: rows for future in futures for index, rows in future.result().items()}
    return [row for index in range(len(cases)) for row in done[index]]


def _receive(cases: Sequence[Case], taken: Any) -> None:
    _job.update(cases=cases, taken=taken)


def _work(examine: Examine, patchers: Sequence[Patcher], timeout: float) -> dict[int, list[Row]]:
    cases, taken = _job["cases"], _job["taken"]
    done: dict[int, list[Row]] = {}
    with ExitStack() as stack:
        for patcher in patchers:
            stack.enter_context(closing(patcher))
        while True:
            with taken.get_lock():
                index = taken.value
                taken.value += 1
            if index >= len(cases):
                return done
            done[index] = examine(cases[index], patchers, timeout)
