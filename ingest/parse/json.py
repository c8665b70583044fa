"""Validates the JSON that JavaScript runners write, straight from bytes."""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NotRequired, TypeVar, cast

import msgspec
from pydantic import AfterValidator, Field, GetCoreSchemaHandler, TypeAdapter, ValidationError
from pydantic_core import CoreSchema, core_schema
from typing_extensions import TypedDict

from ...core.errors import ReportError
from ...core.text import CUT_SHORT, NOT_UTF8, explain

Milliseconds = Annotated[float, Field(allow_inf_nan=False)]
Duration = Annotated[Milliseconds | None, AfterValidator(lambda n: n if 0 <= (n or 0) < 2**53 else None)]
"""None also for what no clock measured, such as the -1 of a test that never ran."""

JOINED = "it holds more than one report; write each to a file of its own"
_MOST_FAULTS_LISTED = 10_000

_SURROGATE_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_SEAM = re.compile(rb'\}\s*(?:\xef\xbb\xbf)?(?:\{\s*"|<[?\w])')
_Document = TypeVar("_Document")


class Struct(msgspec.Struct, kw_only=True, gc=False):
    """A JSON object that msgspec decodes, and that pydantic can read too.

    msgspec is several times as fast. pydantic takes what it refuses, to convert a value such as "12" or
    to name every fault. So a shape that holds these must state each constraint for both.
    """

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        fields = msgspec.structs.fields(cls)
        types = {each.name: each.type if each.required else NotRequired[each.type] for each in fields}
        as_dict = handler.generate_schema(TypedDict(cls.__name__, types))  # type: ignore[operator]
        return core_schema.no_info_after_validator_function(lambda values: cls(**values), as_dict)


def parse(shape: type[_Document], data: bytes) -> _Document:
    """Return the document. Raises ValidationError."""
    if issubclass(shape, Struct):
        try:
            if not data.isascii():
                data.decode()  # msgspec does not check the strings that it skips.
            return msgspec.json.decode(data, type=shape)
        except (ValueError, RecursionError):
            pass
    document: _Document = _validator(cast(type, shape))(data)
    return document


@cache  # Building one takes milliseconds, and most ingests meet one format.
def _validator(shape: type) -> Callable[[bytes], Any]:
    return TypeAdapter(shape).validate_json


def validate(shape: type[_Document], data: bytes, runner: str) -> _Document:
    """Return the document. Raises ReportError with the cause."""
    try:
        return parse(shape, data)
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS_LISTED:  # listing them would take gigabytes
            count = f"{error.error_count():,} of its values are missing or of the wrong type"
            raise ReportError(f"not a valid {runner} report: {count}") from None
        fault = error.errors(include_input=False)[0]
        if fault["type"] != "json_invalid":
            raise ReportError(f"not a valid {runner} report: {explain(error)}") from None
    # JavaScript cuts long strings in the middle of an emoji, and writes the half that is left.
    repaired = _SURROGATE_ESCAPE.sub(rb"\1", data)
    if len(repaired) < len(data):
        return validate(shape, repaired, runner)
    if "EOF while parsing" in fault["msg"]:
        raise ReportError(CUT_SHORT)
    if "trailing characters" in fault["msg"] and _SEAM.search(data):
        raise ReportError(JOINED)
    if "invalid unicode" in fault["msg"]:
        raise ReportError(NOT_UTF8)
    raise ReportError(f"not valid JSON: {fault['msg'].removeprefix('Invalid JSON: ')}")
