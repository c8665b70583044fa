"""The formats that can be read. A new one is a module like these, and a line in READERS."""

from collections.abc import Iterator
from typing import Protocol

from ..core.errors import ReportError
from ..core.records import Report
from . import jest_json, junit_xml, native, playwright_json, recorded


class Reader(Protocol):
    """A module that turns a file's bytes, with no BOM, into reports."""

    FORMAT: str

    def recognises(self, data: bytes) -> bool:
        """Whether this is meant to be a report of the format, even a broken one."""

    def read(self, data: bytes) -> Iterator[Report | ReportError]:
        """Each report, with its id set. Raises ReportError, or yields it where the rest can still be read."""


READERS: tuple[Reader, ...] = (
    recorded,
    junit_xml,
    playwright_json,
    jest_json,
    native,
)


def reader_for(data: bytes) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises(data)), None)
