"""An executor over a Dask cluster, whose calls fail rather than wait when no worker is left.

Dask's own executor would wait for ever, and would send the function again with every call.
"""

import logging
import pickle
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Lock, Thread
from typing import Any
from uuid import uuid4

import distributed

from ..errors import TruegreenError
from ..gc_tuning import raised_gc_threshold
from .installation import difference, installation

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 0.5
_FUNCTIONS_KEPT = 2
_CAUSES_NAMED = 3
_ADVICE = "Install the same truegreen[cluster] and libraries on every machine, and restart the cluster."


@dataclass(frozen=True)
class _Call:
    function_id: str
    function: bytes
    arguments: bytes


class Cluster(Executor):
    """Runs picklable calls on the workers of the Dask scheduler at an address."""

    def __init__(self, address: str) -> None:
        # Dask logs its own view of what `remarks` and the errors say.
        self._log = logging.getLogger("distributed.client")
        self._log_level = self._log.level
        self._log.setLevel(logging.CRITICAL)
        try:
            self._client, size = _connect(address)
        except BaseException:
            self._log.setLevel(self._log_level)
            raise
        self.size = size
        """The number of workers when they were last counted."""
        self._function: tuple[object, str, bytes] = (None, "", b"")
        self._to_carry = self._submitted = 0
        self._running: dict[Future[Any], Any] = {}
        self._causes: list[str] = []
        self._is_lost, self._closed = False, Event()
        self._sending, self._failing = Lock(), Lock()
        Thread(target=self._count_workers, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        self._submitted += 1
        try:
            if function is not self._function[0]:
                self._function = function, uuid4().hex, pickle.dumps(function)
                self._to_carry = 2 * self.size
            call = _Call(*self._function[1:], pickle.dumps((args, kwargs)))
        except Exception as error:  # such as a time zone of the caller's own class
            self._fail(future, f"they cannot be sent ({error})")
            return future
        self._to_carry -= 1
        self._send(future, call, self._to_carry >= 0)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect, whatever the arguments, upon which the scheduler drops what is left of the calls."""
        self._closed.set()
        with suppress(OSError):
            self._client.close(timeout=_SECONDS_TO_CONNECT)
        self._log.setLevel(self._log_level)

    def remarks(self) -> list[str]:
        return [
            f"{count:,} of the cluster's {self._submitted:,} jobs fell to this machine: {cause}."
            for cause, count in Counter(self._causes).most_common(_CAUSES_NAMED)
        ]

    def _send(self, future: Future[Any], call: _Call, with_function: bool) -> None:
        """Submit a call. The function may be large, so it goes only where a worker is likely to lack it."""
        if self._is_lost:
            self._fail(future, "the scheduler was lost")
            return
        function = call.function if with_function else None
        try:
            with self._sending, warnings.catch_warnings(action="ignore"):  # on a large call
                task = self._client.submit(
                    _run, installation(), call.function_id, function, call.arguments, pure=False
                )
        except Exception:
            self._fail(future, "the scheduler was lost")
            return
        self._running[future] = task
        task.add_done_callback(lambda done: self._collect(future, call, done))

    def _collect(self, future: Future[Any], call: _Call, task: Any) -> None:
        try:
            if future.done():
                return
            if (reply := task.result()) is None:
                self._send(future, call, True)
                return
            future.set_result(pickle.loads(reply))
            self._running.pop(future, None)
        except TruegreenError as error:
            self._fail(future, str(error))
        except distributed.KilledWorker:
            self._fail(future, "workers died in them")
        except BaseException as error:  # A cancelled task raises no Exception.
            failure = f"a worker failed ({type(error).__name__}: {error})"
            self._fail(future, failure if task.status == "error" else "the scheduler was lost")
        finally:
            task.release()

    def _fail(self, future: Future[Any], cause: str) -> None:
        with self._failing:
            if not future.done():
                self._causes.append(cause)
                with suppress(InvalidStateError):
                    future.set_exception(TruegreenError(cause))
        if task := self._running.pop(future, None):
            task.release()

    def _count_workers(self) -> None:
        """Fail the running calls whenever nobody is there to run them. Workers may come back."""
        while not self._closed.wait(_SECONDS_BETWEEN_COUNTS):
            if not self._is_lost:
                try:
                    self.size = len(self._client.nthreads(callback_timeout=6 * _SECONDS_TO_CONNECT))
                except Exception:
                    self.size, self._is_lost = 0, True
            if not self.size:
                for future in list(self._running):
                    self._fail(future, "the scheduler was lost" if self._is_lost else "no worker was left")


def _connect(address: str) -> tuple[Any, int]:
    """Return a client and the number of workers, which all have the same installation as this process."""
    try:
        if not address.strip():
            raise ValueError("the address is empty")
        with warnings.catch_warnings(action="ignore"):  # on libraries that do not matter here
            client: Any = distributed.Client(  # type: ignore[no-untyped-call]
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
    except Exception as error:
        raise TruegreenError(f"No Dask scheduler can be reached at {address}: {error}") from None
    try:
        return client, _check_machines(client, address)
    except BaseException:
        client.close()
        raise


def _check_machines(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
    except TimeoutError:
        raise TruegreenError(f"The cluster at {address} has no workers.") from None
    except OSError as error:
        raise TruegreenError(f"The scheduler at {address} was lost: {error}") from None
    machine = "The scheduler"
    try:
        client.run_on_scheduler(difference, {}, {})  # It unpickles each call, and so imports truegreen.
        machine = "A worker"
        # One that cannot be reached is checked with each call, as is one that joins later.
        answers = client.run(installation, on_error="return")
        for worker, answer in sorted(answers.items()):
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise answer
            if isinstance(answer, dict) and (differs := difference(answer, installation())):
                raise TruegreenError(f"The worker {worker} has {differs}. {_ADVICE}")
        return len(answers)
    except TruegreenError:
        raise
    except Exception as error:
        raise TruegreenError(
            f"{machine} of the cluster at {address} cannot run this version of truegreen "
            f"({type(error).__name__}: {error}). {_ADVICE}"
        ) from None


_ONE_AT_A_TIME = Lock()
_functions: dict[str, Callable[..., Any]] = {}


def _run(
    expected: dict[str, str], function_id: str, function: bytes | None, arguments: bytes
) -> bytes | None:
    """Run a call on a worker. Returns None if the function is neither given nor kept from an earlier call."""
    if differs := difference(installation(), expected):
        raise TruegreenError(f"a worker has {differs}")
    # The parsers and the function's caches belong to the process, and a worker may have many threads.
    with _ONE_AT_A_TIME, raised_gc_threshold():
        if function_id not in _functions:
            if function is None:
                return None
            _functions[function_id] = pickle.loads(function)
            if len(_functions) > _FUNCTIONS_KEPT:
                del _functions[next(iter(_functions))]
        args, kwargs = pickle.loads(arguments)
        return pickle.dumps(_functions[function_id](*args, **kwargs))
