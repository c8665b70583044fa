"""The user's settings, read from truegreen.toml."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from .errors import SettingsError

SETTINGS_FILE = "truegreen.toml"


class Section(BaseModel):
    """A misspelt key is an error, since a setting that silently does nothing misleads."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Settings(Section):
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
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise SettingsError(f"{path}: {'; '.join(faults)}") from error
