"""One sync, in order: what was forgotten, then the pull, the push and compaction."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import duckdb
import polars as pl

from ...analysis.derive.refresh import outdate, refresh
from ...analysis.filters import Filters, apply_filters
from ...analysis.install_views import layout
from ...core.db.database import Database, Row
from ...core.db.file import open_scratch, open_to_read, open_to_rewrite, open_to_write
from ...core.db.locking import LockTimeout
from ...core.errors import TruegreenError, UsageError
from ...core.settings import Settings
from ..exchange.mask_rows import mask_rows
from ..exchange.merge_inputs import merge_saved, save_rows
from ..exchange.scratch import remove_abandoned_folders, scratch_folder
from ..forget import rebuild_derived
from ..forget_list import holds_forgotten, remove_forgotten, unlist_held
from .compact import compact
from .items import Item, choose_items, count_kinds, list_items, matcher
from .ledger import Ledger
from .packs import Index, read_index, stage_packs, write_pack
from .remote import FORGOTTEN, PACKS, Remote, damaged
from .result import SyncResult
from .storage import open_storage

_ROUNDS = 20
_PACK_EXECUTIONS = 1_000_000
_PACK_ITEMS = 5_000


def sync(
    path: Path,
    settings: Settings,
    url: str | os.PathLike[str],
    filters: Filters,
    *,
    push: bool,
    pull: bool,
    compacts: bool,
) -> SyncResult:
    if push and any(value is not None for value in filters.values()):
        raise UsageError("filters choose what to pull, so they need --pull; a push sends all that is new")
    result = SyncResult()
    storage = open_storage(url, must_exist=not push)
    remove_abandoned_folders()
    with scratch_folder() as scratch:
        if filters:
            with open_scratch(scratch / "filters.duckdb") as database:
                apply_filters(database, filters)  # Refuses those that make no sense.
        if not pull:  # A mistyped --db must not pass for a store with nothing new.
            with open_to_read(path, LockTimeout(settings.lock_timeout)):
                pass
        remote = Remote(storage, scratch, result)
        try:
            remote.list_files()
            steps = _Steps(path, settings, remote, result)
            steps.despite_compaction(
                partial(steps.receive, matcher(filters, settings.aliases) if pull else None)
            )
            if push or compacts:
                steps.push_forgotten(says_to_compact=not compacts)
            if push:
                steps.push()
            if compacts:
                steps.despite_compaction(steps.compact)
        except (OSError, duckdb.IOException) as error:
            raise TruegreenError(f"cannot sync with {storage.address}: {error}") from error
    return result


class _Steps:
    """The steps of a sync. The store is never open while a file is transferred."""

    def __init__(self, path: Path, settings: Settings, remote: Remote, result: SyncResult) -> None:
        self._path, self._settings, self._remote, self._result = path, settings, remote, result
        self._forgotten: list[Row] = []
        with self._writing() as database:
            self._ledger = Ledger(database, remote.storage.address)
            if not database.fact("has_synced"):
                unlist_held(database)
                database.set_fact("has_synced", "true")

    def despite_compaction(self, step: Callable[[], None]) -> None:
        """Do the step, and begin it again whenever a file has been replaced since it was listed."""
        for _ in range(_ROUNDS):
            try:
                return step()
            except FileNotFoundError:
                self._remote.list_files()
        raise TruegreenError(
            f"cannot sync with {self._remote.storage.address}: its files keep vanishing; try again later"
        )

    def receive(self, wants: Callable[[Item], bool] | None) -> None:
        """Forget what others have forgotten, learn what the packs hold, and merge the wanted items."""
        self._pull_forgotten()
        remote, ledger = self._remote, self._ledger
        # A push needs others' indexes only to find what became of packs that are gone.
        if not wants and ledger.files.keys() <= remote.sizes.keys():
            return
        unread = [name for name in remote.names(PACKS) if ledger.lacks_some_of(name)]
        indexes = remote.each(partial(read_index, remote), unread)
        held = ledger.held()
        if indexes:
            with self._reading() as database:
                held |= {item.version for item in list_items(database)}
        new = {
            name: items
            for name, index in indexes.items()
            if (items := [item for item in index.items if wants and item.version not in held and wants(item)])
        }
        folders = self._stage({name: indexes[name] for name in new}, new)
        pulled = [item for name, items in new.items() if name not in remote.refused for item in items]
        held |= {item.version for item in pulled}
        for name in indexes.keys() - remote.refused:
            ledger.note_pack(name, indexes[name], held)
        ledger.keep_only(remote.sizes.keys() - remote.refused)
        if ledger.is_changed:
            self._merge(folders)

    def _stage(self, indexes: dict[str, Index], new: dict[str, list[Item]]) -> list[Path]:
        listed = {item[:2] for index in indexes.values() for item in index.items}
        unwanted = listed - {item[:2] for items in new.values() for item in items}

        def save(stage: Database, folder: Path) -> None:
            mask_rows(stage, self._settings)
            chosen = (item for item in list_items(stage) if item[:2] not in unwanted)
            save_rows(stage, folder, choose_items(stage, chosen))

        return stage_packs(self._remote, indexes, self._forgotten, save)

    def _merge(self, folders: list[Path]) -> None:
        with self._writing() as database:
            if folders:
                before = {item.version for item in list_items(database)}
                for folder in folders:
                    merge_saved(database, folder)
                if remove_forgotten(database):  # A forget ran here meanwhile.
                    outdate(database)
                refresh(database, self._settings)
                self._result.pulled = count_kinds(
                    item for item in list_items(database) if item.version not in before
                )
            self._ledger.save(database)

    def _pull_forgotten(self) -> None:
        remote = self._remote
        unread = [name for name in remote.names(FORGOTTEN) if name not in self._ledger.files]
        lists = remote.each(partial(_read_forgotten, remote), unread)
        if len(lists) < len(unread):
            raise TruegreenError(
                f"{self._result.refused[-1]}. Nothing was exchanged, since that file says what was forgotten"
            )
        if lists:
            with self._writing() as database:
                known = set(database.rows("FROM forgotten"))
                database.insert("forgotten", sorted({row for rows in lists.values() for row in rows} - known))
                for name, rows in lists.items():
                    self._ledger.note(name, dict.fromkeys(map(" ".join, rows)))
                self._ledger.save(database)
        with self._reading() as database:
            self._forgotten = database.rows("FROM forgotten ORDER BY ALL")
            if not holds_forgotten(database):
                return
        with open_to_rewrite(self._path, LockTimeout(self._settings.lock_timeout)) as database:
            remove_forgotten(database)
            rebuild_derived(database, self._settings)
        self._result.remarks.append("Removed from the store what had been forgotten in this history.")

    def push_forgotten(self, *, says_to_compact: bool) -> None:
        sent = self._ledger.versions(self._remote.names(FORGOTTEN))
        if rows := [row for row in self._forgotten if " ".join(row) not in sent]:
            file = self._remote.scratch / "forgotten.parquet"
            pl.DataFrame(rows, schema=["kind", "id"], orient="row").write_parquet(file)
            self._ledger.note(self._remote.upload(FORGOTTEN, file), dict.fromkeys(map(" ".join, rows)))
            self._save_ledger()
            advice = " Its text stays in the shared files until a sync with --compact." * says_to_compact
            self._result.remarks.append(f"What this store has forgotten is now forgotten for all.{advice}")

    def push(self) -> None:
        sent = self._ledger.versions(self._remote.names(PACKS))
        with self._reading() as database:
            new = [item for item in list_items(database) if item.version not in sent]
            packs = {self._remote.scratch / f"{n}.parquet": items for n, items in enumerate(_packs_of(new))}
            for file, items in packs.items():
                write_pack(database, items, file)
        try:
            for file, items in packs.items():
                self._ledger.note(self._remote.upload(PACKS, file), {item.version: True for item in items})
        finally:
            self._save_ledger()
        self._result.pushed = count_kinds(new)

    def compact(self) -> None:
        self._remote.list_files()
        self._pull_forgotten()
        for replaced in compact(self._remote, self._forgotten):
            self._result.compacted += replaced

    def _save_ledger(self) -> None:
        if self._ledger.is_changed:
            with self._writing() as database:
                self._ledger.save(database)

    def _reading(self) -> AbstractContextManager[Database]:
        return open_to_read(self._path, LockTimeout(self._settings.lock_timeout))

    def _writing(self) -> AbstractContextManager[Database]:
        return open_to_write(self._path, LockTimeout(self._settings.lock_timeout), layout())


def _read_forgotten(remote: Remote, name: str) -> list[Row]:
    file = remote.download(name)
    try:
        frame = pl.read_parquet(file.read_bytes(), columns=["kind", "id"])
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise damaged("it is no list that truegreen wrote") from None
    return frame.cast(pl.String).drop_nulls().rows()


def _packs_of(items: list[Item]) -> Iterator[list[Item]]:
    pack: list[Item] = []
    executions = 0
    for item in items:
        is_full = len(pack) >= _PACK_ITEMS or executions >= _PACK_EXECUTIONS
        if is_full and item.key != pack[-1].key:
            yield pack
            pack, executions = [], 0
        pack.append(item)
        executions += item.executions
    if pack:
        yield pack
