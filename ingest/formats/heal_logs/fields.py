"""What the heal logs' models share."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_pascal

from ....core.errors import ReportError
from ....core.records import HealLog
from ....core.text import clean, explain
from ...parse.timestamps import parse_time
from ..native import json_values

_Model = TypeVar("_Model", bound=BaseModel)
_JSON = re.compile(rb"\s*[{\[]")


def _tidied(value: object) -> object:
    return (clean(value).strip() or None) if isinstance(value, str) else value


def _as_score(value: object) -> object:
    """Read a score. It lies from 0 to 1, so a comma in it can only be a decimal mark."""
    if isinstance(value, str):
        return float(re.sub("[,\N{ARABIC DECIMAL SEPARATOR}]", ".", value)) if value.strip() else None
    # A weighted mean of ones can come out a hair above 1.
    return 1.0 if isinstance(value, float) and 1 < value < 1 + 1e-9 else value


Text = Annotated[str | None, BeforeValidator(_tidied)]
Name = Annotated[str, BeforeValidator(_tidied)]
Score = Annotated[Annotated[float, Field(ge=0, le=1)] | None, BeforeValidator(_as_score)]
Moment = Annotated[datetime, BeforeValidator(parse_time)]


class PascalModel(BaseModel):
    """Automation Sandbox writes its keys in PascalCase."""

    model_config = ConfigDict(
        alias_generator=to_pascal, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


def has_keys(data: bytes, *keys: str) -> bool:
    """Whether this is JSON, even if broken, in which all these keys stand."""
    return bool(_JSON.match(data)) and all(re.search(rb'"%b"\s*:' % key.encode(), data) for key in keys)


def checked(model: type[_Model], value: object, place: str) -> _Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise ReportError(f"{place}: {explain(error)}" if place else explain(error)) from None


def values_in(data: bytes) -> Iterator[tuple[str, object]]:
    """Each JSON value, or each item of a list, after the words for its place. Raises ReportError."""
    for item in json_values(data):
        if isinstance(item, ReportError):
            raise item
        yield item


def documents_in(data: bytes, model: type[_Model]) -> Iterator[_Model]:
    """Each JSON value as a whole document of this model. Raises ReportError."""
    return (checked(model, value, "") for _, value in values_in(data))


def whole_or_refused(log: HealLog, fill: Callable[[HealLog], None]) -> Iterator[HealLog | ReportError]:
    """Fill the log and yield it, or yield the error.

    A refused file still yields an empty log, which shows that it is no damaged test report.
    """
    try:
        fill(log)
    except ReportError as error:
        yield error
        log = HealLog(format=log.format)
    yield log
