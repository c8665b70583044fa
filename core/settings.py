"""The user's settings, read from truegreen.toml."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from .errors import SettingsError, UsageError

SETTINGS_FILE = "truegreen.toml"


class Section(BaseModel):
    """A misspelt key is an error, since a setting that silently does nothing misleads."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class GateSettings(Section):
    """When `gate` escalates. Each limit does so on being reached."""

    max_repairs: int = Field(default=7, ge=0)
    max_repeats: int = Field(default=4, ge=1)
    max_no_artifact: int = Field(default=2, ge=1)
    max_invented: int = Field(default=2, ge=1)
    allow_oscillation: bool = False
    require_verified: bool = False
    min_strict: float = 0
    no_regression: bool = False

    @field_validator("min_strict", mode="before")
    @classmethod
    def _read_rate(cls, given: object) -> float:
        text = str(given).strip().replace(",", ".")
        with suppress(ArithmeticError):
            rate = Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
            if 0 <= rate <= 1:
                return float(rate)
        raise ValueError(f"write a rate from 0 to 1 or a percentage, such as 0.8 or 80%, not {given!r}")

    def changed(self, changes: Mapping[str, object] | None) -> "GateSettings":
        """With these values in place of its own. None leaves a value as it is."""
        given = {name: value for name, value in (changes or {}).items() if value is not None}
        try:
            return GateSettings.model_validate(self.model_dump() | given)
        except ValidationError as error:
            raise UsageError(_faults(error)) from error


class Settings(Section):
    gate: GateSettings = Field(default_factory=GateSettings)
    aliases: dict[str, str] = Field(default_factory=dict)
    """A family's name as read, and the family that it counts as."""
    test_aliases: dict[str, str] = Field(default_factory=dict)
    """A test as `file › title`, and the test that it counts as."""
    duplicate_similarity: float = Field(0.6, gt=0, le=1)
    """How alike two names must be to be listed as likely duplicates."""
    rules: list[dict[str, Any]] = Field(default_factory=list)
    """Failure rules. The classifier validates them, and their precedence."""
    precedence: list[dict[str, Any]] = Field(default_factory=list)

    @field_validator("aliases", "test_aliases")
    @classmethod
    def _follow_chains(cls, aliases: dict[str, str]) -> dict[str, str]:
        followed = {}
        for name, target in aliases.items():
            seen = {name}
            while aliases.get(target, target) != target:
                if target in seen:
                    raise ValueError(f"the aliases of {name!r} go round in a circle")
                seen.add(target)
                target = aliases[target]
            followed[name] = target
        return followed


def load_settings(*folders: Path) -> Settings:
    """Read the settings file of the working folder, else of the first of `folders` that has one."""
    for folder in (Path(), *folders):
        if (path := folder / SETTINGS_FILE).is_file():
            return _read(path)
    return Settings()


def _read(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(f"{path}: {error}") from error
    except ValidationError as error:
        raise SettingsError(f"{path}: {_faults(error)}") from error


def _faults(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
        for fault in error.errors()
    )
