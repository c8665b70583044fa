"""Shares a list of jobs between this process and any `concurrent.futures.Executor`.

This process repeats whatever the executor fails at, so an executor changes the time taken, and never a
result or an error.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from copy import deepcopy
from itertools import islice
from typing import TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def results_in_order(
    work: Callable[[_Job], _Result],
    jobs: Iterable[_Job],
    executor: Executor,
    ahead: int,
    on_workers: Callable[[_Job], _Result] | None = None,
) -> Iterator[_Result]:
    """Return `work(job)` for each job. At most `ahead` are submitted and not yet collected."""
    unused = on_workers or deepcopy(work)  # An executor pickles it later, when `work` may hold state.
    submitted = ((job, executor.submit(unused, job)) for job in jobs)
    window = deque(islice(submitted, ahead))

    def collect() -> Iterator[_Result]:
        while window:
            for at, (job, future) in enumerate(list(window)):
                if window[0][1].done():
                    break
                if future.cancel():  # No worker has begun it, so do it here rather than wait.
                    window[at] = job, Future()
                    window[at][1].set_result(work(job))
            job, future = window.popleft()
            window.extend(islice(submitted, 1))
            yield work(job) if future.exception() else future.result()

    return collect()
