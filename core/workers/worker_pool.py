"""An executor whose worker processes end with their parent, in silence, however it ends.

A worker is a fresh interpreter. A fork is unsafe once DuckDB runs threads and would inherit the store's lock,
`multiprocessing` would run the user's script again, and loky prints warnings after a kill or Ctrl-C.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import IO, Any

from ..gc_tuning import raised_gc_threshold

_LOG = logging.getLogger(__name__)
_PROGRAM = (
    f"import runpy, sys; sys.path[:] = sys.argv[1:]; runpy.run_module({__name__!r}, None, '__main__', True)"
)
_HELLO = b"truegreen worker at "
_GREETING = _HELLO + f"{Path(__file__).resolve()!a}\n".encode()
_JOBS_WITH_A_WORKER = 3
# A result should arrive in one read, since after each the feeder waits 5 ms for the busy main thread's GIL.
_PIPE_BYTES = 2**20


def spare_cores() -> int:
    """Count the cores but one. 0 where Python is embedded in a program, which must not be started again."""
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores - 1


class WorkerPool(Executor):
    """Runs picklable calls in worker processes. A call stays pending, to be cancelled, if none is left."""

    def __init__(self, workers: int) -> None:
        self._calls: SimpleQueue[tuple[Future[Any], object, object] | None] = SimpleQueue()
        self._workers: list[tuple[subprocess.Popen[bytes], Thread]] = []
        self.grow_to(workers)

    def grow_to(self, workers: int) -> None:
        try:
            for _ in range(workers - len(self._workers)):
                self._start_worker()
        except OSError as error:
            _LOG.info("Going on without a worker that cannot be started: %r", error)

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._calls.put((future, function, (args, kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Kill the workers, whatever the arguments: nobody is left to collect their results."""
        for process, _ in self._workers:
            process.kill()
            self._calls.put(None)
        for process, feeder in self._workers:
            with process:
                feeder.join()

    def _start_worker(self) -> None:
        # With no stderr, a worker that Ctrl-C reaches ends in silence.
        command, pipe = [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)], subprocess.PIPE
        process = subprocess.Popen(
            command, _PIPE_BYTES, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, pipesize=_PIPE_BYTES
        )
        feeder = Thread(target=self._feed, args=(process.stdin, process.stdout), daemon=True)
        feeder.start()
        self._workers.append((process, feeder))

    def _feed(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        """Keep one worker supplied with calls, and pass on its results."""
        running: deque[Future[Any]] = deque()
        last_function = None
        try:
            greeting = next((line for line in replies if _HELLO in line), b"")  # start-up hooks may print
            if not greeting.endswith(_GREETING):
                raise ImportError("it did not load this copy of truegreen")
            while True:
                with suppress(Empty):
                    while len(running) < _JOBS_WITH_A_WORKER:
                        if (call := self._calls.get(block=not running)) is None:
                            return
                        future, function, arguments = call
                        if future.set_running_or_notify_cancel():
                            running.append(future)
                            changed = None if function is last_function else function
                            _send(requests, pickle.dumps((changed, arguments)))
                            last_function = function
                running[0].set_result(pickle.load(replies))
                running.popleft()
        except Exception as error:
            _LOG.info("A worker has ended (%r) with %d jobs unfinished.", error, len(running))
        finally:
            for future in running:
                future.set_exception(BrokenExecutor("the worker has ended"))
            with suppress(OSError):
                requests.close()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()


def _serve() -> None:
    """Run calls in a worker until its pipes close, which the system sees to if the parent is killed."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not land among the results.
    _send(replies, _GREETING)
    inbox: SimpleQueue[Any] = SimpleQueue()
    outbox: SimpleQueue[bytes] = SimpleQueue()
    ended = Event()

    def run_calls() -> None:
        function: Any = None
        while True:
            changed, (args, kwargs) = inbox.get()
            function = changed or function  # It is sent once, and keeps its caches between calls.
            outbox.put(pickle.dumps(function(*args, **kwargs)))

    def repeat(step: Callable[[], None]) -> None:
        try:
            while True:
                step()
        finally:
            ended.set()

    # With a thread for each pipe, the work never waits for a busy parent.
    for step in (
        lambda: inbox.put(pickle.load(requests)),
        run_calls,
        lambda: _send(replies, outbox.get()),
    ):
        Thread(target=repeat, args=(step,), daemon=True).start()
    ended.wait()


if __name__ == "__main__":
    try:
        with raised_gc_threshold():
            _serve()
    finally:
        os._exit(0)
