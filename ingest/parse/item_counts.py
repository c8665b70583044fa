"""Refuses a document whose parsed form would fill the memory. It counts characters and parses nothing."""

import zlib

from ...core import limits
from ...core.errors import ReportError
from .xml import root_name

_ALL_BUT_JSON_MARKS = bytes(set(range(256)) - set(b"{[,"))


def check_item_counts(data: bytes) -> None:
    """Raise ReportError if the XML or JSON has too many items."""
    if len(data) <= limits.MAX_TINY_JSON_VALUES:
        return
    if root_name(data):
        elements = data.count(b"<") - data.count(b"</")
        _check(elements, limits.MAX_XML_ELEMENTS, "XML elements")
        _check(data.count(b'="') + data.count(b"='"), limits.MAX_XML_ATTRIBUTES, "XML attributes")
        _check_repeats(data, elements)
        return
    marks = data.translate(None, _ALL_BUT_JSON_MARKS)
    objects, values = marks.count(b"{"), len(marks)
    _check(objects, limits.MAX_JSON_OBJECTS, "JSON objects")
    _check(values, limits.MAX_JSON_VALUES, "JSON values")
    if len(data) < values * limits.TINY_JSON_VALUE_BYTES:
        tiny = f"JSON values that average under {limits.TINY_JSON_VALUE_BYTES} bytes"
        _check(values, limits.MAX_TINY_JSON_VALUES, tiny)
    _check_repeats(data, objects)


def _check_repeats(data: bytes, items: int) -> None:
    if items <= limits.MAX_REPEATED_ITEMS:
        return
    packer, room = zlib.compressobj(), len(data) // limits.REPEATED_RATIO
    for start in range(0, len(data), 2**20):
        room -= len(packer.compress(data[start : start + 2**20]) + packer.flush(zlib.Z_SYNC_FLUSH))
        if room < 0:
            return
    _check(items, limits.MAX_REPEATED_ITEMS, f"items that compress over {limits.REPEATED_RATIO} times")


def _check(count: int, limit: int, items: str) -> None:
    if count > limit:
        raise ReportError(f"it has more than the limit of {limit:,} {items}; split it")
