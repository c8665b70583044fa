"""Hands the work that needs no store to other processes: those of this machine, or a Dask cluster's."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self, TypeVar

from ..errors import UsageError
from .run_jobs import results_in_order
from .worker_pool import WorkerPool, spare_cores

if TYPE_CHECKING:
    from .cluster import Cluster

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Workers:
    """The one executor of a command. Local processes start when a step first needs them, and stay."""

    def __init__(self, max_local: int | None, cluster: str | None = None) -> None:
        self._max_local = spare_cores() if max_local is None else min(spare_cores(), max_local)
        self._cluster = None if cluster is None else _connect(cluster)
        self._pool = WorkerPool(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        (self._cluster or self._pool).shutdown()

    @property
    def is_cluster(self) -> bool:
        return self._cluster is not None

    def count(self, worth: int) -> int:
        """How many workers a step gets that has enough work to pay for starting `worth` local ones."""
        return max(1, self._cluster.size) if self._cluster else min(self._max_local, worth)

    def map(
        self,
        work: Callable[[_Job], _Result],
        jobs: Iterable[_Job],
        count: int,
        *,
        ahead_for_each: int,
        on_workers: Callable[[_Job], _Result] | None = None,
    ) -> Iterator[_Result]:
        """Return `work(job)` for each job, in order, with the help of the workers that `count` gave.

        Workers run `on_workers` instead, if it is given. It gives the same result, or raises.
        """
        if not count:
            return map(work, jobs)
        if not self._cluster:
            self._pool.grow_to(count)
        executor = self._cluster or self._pool
        return results_in_order(work, jobs, executor, ahead_for_each * (count + 1), on_workers)

    def remarks(self) -> list[str]:
        """Say what the cluster left to this machine, and why."""
        return self._cluster.remarks() if self._cluster else []


def _connect(address: str) -> "Cluster":
    try:
        from .cluster import Cluster
    except ModuleNotFoundError as error:
        raise UsageError(
            f"A cluster needs the package {error.name}. Install truegreen with its extra: truegreen[cluster]"
        ) from None
    return Cluster(address)
