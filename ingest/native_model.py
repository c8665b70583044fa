"""The native report as a pydantic model. `python -m truegreen.ingest.native_model` prints its JSON Schema."""

import json
import sys
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from ..core.records import Usage
from ..core.text import clean, clean_source, normalise_name
from ..sources.spec_paths import posix
from .parse.timestamps import parse_time

SCHEMA_VERSION = 1


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _storable(value: object) -> object:
    return clean(value) if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("it must not be empty")
    return text


_Text = Annotated[str, BeforeValidator(_storable), AfterValidator(str.strip)]
_Name = Annotated[_Text, AfterValidator(_not_blank)]
_Path = Annotated[_Text, AfterValidator(posix)]
_Source = Annotated[str, BeforeValidator(_storable), AfterValidator(clean_source)]
_Milliseconds = Annotated[float, Field(ge=0)]
_Score = Annotated[float, Field(ge=0, le=1)]
_Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Model(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        for key in fields.keys() - cls.model_fields.keys():
            # A field that is ignored for its spelling could hide a failure.
            meant = key.strip().lower()
            if meant in cls.model_fields and meant not in fields:
                raise ValueError(f"write the field {key!r} as {meant!r}")
        return {key: value for key, value in fields.items() if value is not None}


class NativeTest(_Model):
    """One try of one test. The same file, title and project listed again is its next try."""

    title: _Name = Field(description="The test's name, after any enclosing groups joined by ' › '.")
    status: Annotated[Literal["passed", "failed", "skipped"], BeforeValidator(_folded)]
    file: _Path | None = Field(None, description="The test's file, best as its key in `sources`.")
    project: _Text = Field("", description="The browser or configuration that it ran in.")
    duration_ms: _Milliseconds | None = None
    errors: Annotated[list[_Text], BeforeValidator(_as_list)] = Field([], description="The error texts.")
    page_snapshot: _Text | None = Field(
        None, description="The page's ARIA snapshot when the try failed, or Playwright's error-context.md."
    )


class NativeError(_Model):
    """An error outside the tests."""

    message: _Text
    stage: _Text | None = Field(None, description="The pipeline's stage, in any words.")
    file: _Path | None = None
    line: _Count | None = None


class NativeHeal(_Model):
    """One time that a healer looked for an element that a locator no longer found."""

    old_locator: _Name = Field(description="The locator that broke.")
    new_locator: _Text | None = Field(None, description="The healer's pick, also where it was declined.")
    accepted: bool | None = Field(None, description="The pick was applied. By default, true if there is one.")
    verified: bool | None = Field(None, description="The action was retried on the pick, and worked.")
    correct: bool | None = Field(None, description="The pick is the element meant. Leave it out if unknown.")
    score: _Score | None = Field(None, description="The pick's score.")
    runner_up_score: _Score | None = Field(None, description="The second-best score.")
    threshold: _Score | None = Field(None, description="The lowest score that the healer accepts.")
    old_name: _Text | None = Field(None, description="The name or label of the element that the test knew.")
    new_name: _Text | None = Field(None, description="The pick's name or label.")
    old_role: _Text | None = Field(None, description="The role of the element that the test knew.")
    new_role: _Text | None = Field(None, description="The pick's role.")
    test: _Text | None = Field(None, description="The title of the test that used the locator.")
    locator_key: _Text | None = Field(None, description="The locator's logical name.")
    picked_by: _Text | None = Field(None, description="The healer or model that made the pick.")
    healed_at: Annotated[datetime, BeforeValidator(parse_time)] | None = Field(
        None, description="When it happened. By default, when the attempt began."
    )
    element: Annotated[Literal["survived", "removed"], BeforeValidator(_folded)] | None = Field(
        None, description="What became of the element, where that is known."
    )
    tier: _Text | None = Field(
        None, description="The mutation kind, which makes this a benchmark's scenario."
    )


class NativeReport(_Model):
    """One attempt at one family of tests."""

    model_config = ConfigDict(title="truegreen native report")

    version: Annotated[int, Field(ge=1, le=SCHEMA_VERSION)] = Field(
        alias="schema", description="The version of this format."
    )
    family: Annotated[_Name, AfterValidator(normalise_name)] = Field(description="The unit being repaired.")
    started_at: Annotated[datetime, BeforeValidator(parse_time)] = Field(
        description="When the attempt began. UTC unless it names a zone."
    )
    duration_ms: _Milliseconds | None = None
    retry: _Count | None = Field(None, description="How many repairs came before; 0 on the first attempt.")
    run: _Text | None = Field(None, description="The pipeline run or CI job.")
    phase: _Text | None = Field(None, description="The period of the project.")
    agent: _Text | None = Field(None, description="Who wrote or repaired the tests.")
    model: _Text | None = Field(None, description="The model behind the agent.")
    branch: _Text | None = None
    commit: _Text | None = None
    tests: list[NativeTest] = []
    errors: list[NativeError] = []
    heals: list[NativeHeal] = []
    sources: dict[_Path, _Source] = Field(
        {}, description="The text of the test files and their helpers as they ran, by relative path."
    )
    usage: Usage = Field(default_factory=Usage)

    @field_validator("errors", mode="before")
    @classmethod
    def _text_is_a_message(cls, errors: object) -> object:
        listed = _as_list(errors)
        if not isinstance(listed, list):
            return errors
        return [{"message": error} if isinstance(error, str) else error for error in listed]


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **NativeReport.model_json_schema()}


if __name__ == "__main__":
    sys.stdout.write(json.dumps(json_schema(), indent=2) + "\n")
