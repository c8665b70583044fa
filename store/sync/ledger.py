"""What a store knows of a shared history's files. It is only a cache: without it, more is transferred."""

from collections.abc import Iterable

from ...core.db.database import Database
from ...core.ids import hash_hex
from .packs import Index


class Ledger:
    """The rows of the table `synced` for one address."""

    def __init__(self, database: Database, address: str) -> None:
        self._remote = hash_hex(address)
        self.files: dict[str, dict[str, bool | None]] = {}
        """For each version in each file, whether the store has had it; None if it is superseded there."""
        query = "SELECT file, version, is_held FROM synced WHERE remote = ?"
        for file, version, is_held in database.rows(query, [self._remote]):
            self.files.setdefault(file, {})[version] = is_held
        self._changed: set[str] = set()

    def versions(self, files: Iterable[str]) -> set[str]:
        return {version for file in files for version in self.files.get(file, ())}

    def held(self) -> set[str]:
        return {version for file in self.files.values() for version, is_held in file.items() if is_held}

    def lacks_some_of(self, file: str) -> bool:
        return file not in self.files or False in self.files[file].values()

    def note(self, file: str, versions: dict[str, bool | None]) -> None:
        if self.files.get(file) != versions:
            self.files[file] = versions
            self._changed.add(file)

    def note_pack(self, file: str, index: Index, held: set[str]) -> None:
        versions: dict[str, bool | None] = dict.fromkeys(index.superseded)
        self.note(file, versions | {item.version: item.version in held for item in index.items})

    def keep_only(self, files: Iterable[str]) -> None:
        for file in self.files.keys() - set(files):
            del self.files[file]
            self._changed.add(file)

    @property
    def is_changed(self) -> bool:
        return bool(self._changed)

    def save(self, database: Database) -> None:
        database.execute(
            "DELETE FROM synced WHERE remote = ? AND file IN (SELECT unnest(?::VARCHAR[]))",
            [self._remote, list(self._changed)],
        )
        rows = [
            (self._remote, file, *each) for file in self._changed for each in self.files.get(file, {}).items()
        ]
        database.insert("synced", rows)
        self._changed.clear()
