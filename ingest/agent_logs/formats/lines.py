"""Reads a log that has one JSON object on each line, and takes values of the expected type from it."""

import codecs
import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from pydantic_core import from_json

from ....core.errors import ReportError
from ..events import Session

Record = dict[str, Any]
LONGEST_LINE = 64 * 2**20


def first_records(head: bytes) -> Iterator[Record]:
    """The objects that begin a line of `head`. Of one that is cut off, the keys before the cut.

    None are given where most of `head` is something else, such as a report whose tests print a log.
    """
    head = head.removeprefix(codecs.BOM_UTF8).lstrip()
    lines = [b"{" + rest.partition(b"\n")[0] for rest in (b"\n" + head).split(b"\n{")[1:]]
    if head.startswith(b"<") or sum(map(len, lines)) < len(head) / 2:
        return
    for line in lines:
        try:
            yield as_record(from_json(line.decode(errors="ignore"), allow_partial=True))
        except ValueError:
            yield _repaired(line) or {}


class Lines:
    """A log's objects. Other lines are skipped, and counted in the session's remarks."""

    def __init__(self, file: BinaryIO, session: Session) -> None:
        self.file = file
        self.session = session
        self.position = 0

    def __iter__(self) -> Iterator[Record]:
        skipped, is_empty = 0, True
        while line := self.file.readline(LONGEST_LINE + 1):
            if len(line) > LONGEST_LINE:
                raise ReportError(f"a line of the log is longer than {LONGEST_LINE // 2**20} MiB")
            self.position += len(line)
            try:
                record = from_json(line)
            except ValueError:
                record = _repaired(line)
            if isinstance(record, dict):
                is_empty = False
                yield record
            elif line.strip():
                skipped += 1
        if is_empty:
            raise ReportError("the log is cut short or damaged: none of its lines is a whole JSON object")
        remark(self.session.remarks, "Lines skipped because they are not a JSON object", skipped)


def remark(remarks: list[str], what: str, count: int) -> None:
    if count:
        remarks.append(f"{what}: {count}.")


def _repaired(line: bytes) -> Record | None:
    """A line with a byte order mark, bytes that are not UTF-8, or half of an emoji."""
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
        return as_record(from_json(json.dumps(record, ensure_ascii=False).encode(errors="replace")))
    except (ValueError, RecursionError):
        return None


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    """A string, or the text of a list of content blocks."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return "\n".join(text for block in as_records(value) if isinstance(text := block.get("text"), str))


def as_count(value: object) -> int:
    return int(value) if isinstance(value, (int, float)) and 0 <= value < 2**40 else 0


def as_exit_code(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 2**32 else None
