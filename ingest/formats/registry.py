"""The formats that can be read. A new one is a module like these, and a line in READERS."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Protocol

from ...core.errors import ReportError
from ...core.records import Records, Report
from ...core.settings.field_mappings import FieldMapping
from . import allure, ctrf, go_json, jest_json, mochawesome, native, pytest_json, recorded, score_sheet, trx
from .heal_logs import healenium, sandbox_consensus, sandbox_dataset, sandbox_report, sandbox_votes
from .junit import reader as junit_xml
from .mapped.reader import MappedReader
from .playwright import blob_report, json_report
from .plugins import plugins


class Reader(Protocol):
    """A module that turns a file's bytes, with no BOM, into reports."""

    FORMAT: str

    def recognises(self, data: bytes) -> bool:
        """Whether this is meant to be a report of the format, even a broken one."""

    def read(self, data: bytes) -> Iterator[Report | Records | ReportError]:
        """Each report, with its id set. Raises ReportError, or yields it where the rest can still be read."""


READERS: tuple[Reader, ...] = (
    recorded,
    blob_report,
    junit_xml,
    trx,
    go_json,
    json_report,
    jest_json,
    ctrf,
    mochawesome,
    pytest_json,
    native,
    sandbox_report,
    sandbox_votes,
    sandbox_dataset,
    sandbox_consensus,
    healenium,
    allure,
)


def reader_for(data: bytes) -> Reader | None:
    readers: tuple[Reader, ...] = (*READERS, score_sheet)
    built_in = next((reader for reader in readers if reader.recognises(data)), None)
    return built_in or next((plugin for plugin in plugins() if plugin.recognises(data)), None)


def mapped_reader(path: PurePath, mappings: Sequence[FieldMapping]) -> Reader | None:
    """Return the reader of the first mapping that matches the path. It comes before every other reader."""
    return next((MappedReader(mapping) for mapping in mappings if mapping.applies_to(path)), None)


def is_plugin_suffix(path: PurePath) -> bool:
    return any(path.name.lower().endswith(plugin.suffixes) for plugin in plugins())
