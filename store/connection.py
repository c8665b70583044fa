"""Opens the store for one call, up to date and under the call's filters."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis.derive.refresh import is_current, refresh
from ..analysis.filters import Filters, apply_filters
from ..analysis.install_views import layout
from ..core.db.database import Database
from ..core.db.errors import UnwritableStoreError
from ..core.db.file import open_to_read, open_to_write, temporary_copy
from ..core.db.locking import LockTimeout
from ..core.db.migrate import is_migrated
from ..core.settings import Settings

if TYPE_CHECKING:
    from ..core.workers import Workers


@contextmanager
def open_current(path: Path, settings: Settings, filters: Filters) -> Iterator[Database]:
    """Open the store read-only under the filters, after migrating and refreshing it if need be."""
    timeout = LockTimeout(settings.lock_timeout)
    for may_refresh in (True, False):
        with open_to_read(path, timeout) as database:
            if is_migrated(database, path) and is_current(database, settings):
                apply_filters(database, filters)
                yield database
                return
        if may_refresh:
            with suppress(UnwritableStoreError):
                _bring_up_to_date(path, settings, timeout)
    # The store cannot be written, or a process with other settings has derived it again meanwhile.
    with temporary_copy(path, timeout) as copy:
        _bring_up_to_date(copy, settings, timeout)
        with open_to_read(copy, timeout) as database:
            apply_filters(database, filters)
            yield database


@contextmanager
def open_to_change(
    path: Path, settings: Settings, timeout: LockTimeout, workers: "Workers | None" = None
) -> Iterator[Database]:
    """Open the store for one transaction, which refreshes the derived tables before it commits."""
    with open_to_write(path, timeout, layout()) as database:
        yield database
        refresh(database, settings, workers)


def _bring_up_to_date(path: Path, settings: Settings, timeout: LockTimeout) -> None:
    with open_to_change(path, settings, timeout):
        pass
