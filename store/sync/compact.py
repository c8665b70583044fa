"""Replaces small packs by larger ones, and rewrites those that may hold something forgotten.

A pack is deleted only once another holds all of it, so any number of compactions can run at once.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.db.database import Row
from ...core.db.file import open_scratch
from ...core.db.migrate import MIGRATIONS
from ..exchange.merge_inputs import merge_saved, save_rows
from ..exchange.staging import make_tables
from .items import list_items
from .packs import Index, digest_of, read_index, stage_packs, write_pack
from .remote import PACKS, ROOT, Remote

_SMALL_BYTES = 2**23
_FULL_BYTES = 2**25


def compact(remote: Remote, forgotten: Sequence[Row]) -> Iterator[int]:
    """Yield the number of packs that each new one replaces."""
    indexes = remote.each(partial(read_index, remote), remote.names(PACKS))
    current = digest_of(forgotten)
    # Packs of neighbouring times go together, so that a pull of one period needs few.
    names = sorted(
        indexes, key=lambda name: min((item.moment or 0 for item in indexes[name].items), default=0)
    )
    chosen = [
        name for name in names if remote.sizes[name] < _SMALL_BYTES or indexes[name].forgotten != current
    ]
    for group in _groups(chosen, remote.sizes):
        if len(group) > 1 or indexes[group[0]].forgotten != current:
            yield _replace(remote, {name: indexes[name] for name in group}, forgotten)
    with suppress(PermissionError):  # Another user's.
        remote.storage.delete_drafts(ROOT)


def _groups(names: list[str], sizes: Mapping[str, int]) -> list[list[str]]:
    groups: list[list[str]] = []
    size = _FULL_BYTES
    for name in names:
        if size + sizes[name] > _FULL_BYTES:
            groups.append([])
            size = 0
        groups[-1].append(name)
        size += sizes[name]
    return groups


def _replace(remote: Remote, indexes: Mapping[str, Index], forgotten: Sequence[Row]) -> int:
    folders = stage_packs(remote, indexes, forgotten, save_rows)
    replaced = {name: index for name, index in indexes.items() if name not in remote.refused}
    with TemporaryDirectory(dir=remote.scratch) as scratch:
        path, pack = Path(scratch, "merged.duckdb"), Path(scratch, "pack.parquet")
        with open_scratch(path) as merged:
            make_tables(merged, path, len(MIGRATIONS))
            merged.insert("forgotten", forgotten)
            with merged.transaction():
                for folder in folders:
                    merge_saved(merged, folder)
            if items := list_items(merged):
                write_pack(merged, items, pack, replaced)
                remote.upload(PACKS, pack)
    remote.each(remote.storage.delete, replaced)
    return len(replaced)
