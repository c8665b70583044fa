"""Recognises and reads a log that is JSON: one document, a list, or one record to a line."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import Any, BinaryIO

from ....core.errors import ReportError
from .lines import Record, as_records, remark

# An agent program may print a few notices before its JSON.
_MAX_NOTICES = 10
_OPENING = re.compile(rb'\s*(?:\{\s*(?:"|$)|\[\s*(?:\{|$))')
_TOKEN = re.compile(rb'"([^"\\\n]*(?:\\.[^"\\\n]*)*)"?(\s*:)?|[{}]')
_SPACE = re.compile(r"\s*")


def has(head: bytes, *paths: str) -> bool:
    """Says whether the start of a log holds all these keys, each spelt `outer.inner` or `outer.inner=value`.

    Lists are left out of a path. Text that only quotes a key does not count.
    """
    last_keys = (path.partition("=")[0].rpartition(".")[2] for path in paths)
    return _between_quotes(head).issuperset(map(str.encode, last_keys)) and _outline(head).issuperset(paths)


@lru_cache(maxsize=1)  # Every reader asks about the same head, of every report.
def _between_quotes(head: bytes) -> frozenset[bytes]:
    return frozenset(head.split(b'"')[1:-1])


@lru_cache(maxsize=1)
def _outline(head: bytes) -> frozenset[str]:
    lines = head.removeprefix(codecs.BOM_UTF8).lstrip().split(b"\n", _MAX_NOTICES)
    first = next((n for n, line in enumerate(lines[:_MAX_NOTICES]) if _OPENING.match(line)), len(lines))
    found: set[bytes] = set()
    outer: list[bytes] = []
    key = b""
    for token in _TOKEN.finditer(b"\n".join(lines[first:])):
        if token[0] == b"{":
            outer.append(key)
        elif token[0] == b"}":
            key = outer.pop() if outer else b""
        elif not outer or len(outer) > 4:
            continue
        elif token[2]:
            key = token[1]
            found.add(b".".join([*outer[1:], key]))
        else:
            found.add(b".".join([*outer[1:], key]) + b"=" + token[1][:40])
    return frozenset(path.decode(errors="replace") for path in found)


def read_records(file: BinaryIO, remarks: list[str]) -> Iterator[Record]:
    """Yields the objects at the top of a log, or of its list. Other lines are counted in `remarks`."""
    skipped = 0
    started = False
    held: list[Record] = []
    for number, line in enumerate(chain([file.readline().removeprefix(codecs.BOM_UTF8)], file), 1):
        if not line.strip():
            continue
        try:
            values = [json.loads(line.decode(errors="replace"))]
        except (ValueError, RecursionError):
            if started or not _OPENING.match(line):
                skipped += 1
                continue
            values = _documents((line + file.read()).decode(errors="replace"), number)
        started = True
        for value in values:
            yield from held
            held = as_records(value if isinstance(value, list) else [value])
    remark(remarks, "Lines skipped because they are not JSON", skipped)
    # The last record waits for the remark, so that its session carries it.
    yield from held


def _documents(source: str, first_line: int) -> list[Any]:
    documents, position, decoder = [], 0, json.JSONDecoder()
    try:
        while (space := _SPACE.match(source, position)) and space.end() < len(source):
            document, position = decoder.raw_decode(source, space.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise ReportError(f"the log is cut short or is not valid JSON (line {line}: {error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise ReportError("the log's JSON is nested too deeply or holds too long a number") from error
    return documents


def at(value: object, *keys: str) -> Any:
    """Returns what lies under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object, *keys: str) -> str | None:
    """Returns the string under these keys, or None."""
    found = at(value, *keys)
    # Half of an emoji, left where output was cut, could not be stored.
    return found.encode(errors="replace").decode() if isinstance(found, str) else None


def integer(value: object, *keys: str) -> int | None:
    """Returns the whole number under these keys, or None."""
    found = at(value, *keys)
    return int(found) if type(found) in (int, float) and abs(found) < 2**53 and found % 1 == 0 else None


def total(value: object, *keys: str) -> int | None:
    """Adds those of the named counts that are present."""
    counts = [count for key in keys if (count := integer(value, *key.split("."))) is not None]
    return sum(counts) if counts else None


def amount(value: object, *keys: str) -> float | None:
    """Returns the cost under these keys, or None."""
    found = at(value, *keys)
    return float(found) if type(found) in (int, float) and 0 <= found < 2**53 else None


def required_objects(record: Record, key: str) -> list[Record]:
    """Returns the list of objects without which a log means nothing."""
    value = record.get(key)
    if not isinstance(value, list) or len(as_records(value)) < len(value):
        raise ReportError(f'the log\'s "{key}" is missing or is not a list of objects')
    return value


def embedded(value: object) -> Any:
    """Returns the object that a string holds as JSON, or else the value itself."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def content_text(content: object) -> str:
    """Returns the text of a message's content, which is a string or a list of parts."""
    if isinstance(content, str):
        return text(content) or ""
    return "\n".join(
        words for part in as_records(content) if not part.get("thought") and (words := text(part, "text"))
    )


def moment(value: object, *keys: str) -> datetime | None:
    """Reads ISO 8601 text, taken as UTC if it has no zone, or seconds or milliseconds since 1970."""
    found = at(value, *keys)
    try:
        if isinstance(found, str):
            time = datetime.fromisoformat(found)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        return datetime.fromtimestamp(found / 1000 if found > 1e11 else found, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def derived_id(name: str | None, beginning: object) -> str:
    """Names a log that has no unique id after its beginning, which stays the same as the log grows."""
    digest = hashlib.sha256(json.dumps(beginning, sort_keys=True).encode()).hexdigest()[:12]
    return f"{name}-{digest}" if name else digest
