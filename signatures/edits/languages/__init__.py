"""The front end of each judged language, in the folder named by its key in `sources/languages.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import tree_sitter

from ....sources.languages import language_of
from ..model.suite import Test
from ..model.syntax import Block

IN_EVERY_FOLDER = "(in every folder above) "
"""Put before a relative module's name, it asks the loader for all such modules above the importer as one."""


@dataclass(frozen=True, slots=True)
class FrontEnd:
    """Turns one language's files into tests. `collect` gives each the traits of its folder's traits.py."""

    grammar: Callable[[str], tree_sitter.Language]
    """By the file's name. A grammar is imported when it is first asked for."""
    lower: Callable[[str, str], Block]
    collect: Callable[[Block, str, Any], list[Test]]
    runners: tuple[str, ...]
    """The runners that a test file may be meant for when it shows none."""
    tolerates_errors: bool = False
    """`lower` passes over what does not parse, and only the tests that hold it go unjudged."""
    helpers: Callable[[str, str], list[Test] | None] | None = None
    """From a source and its name: the functions of a file without tests, each as if it were one."""


def front_end_of(path: str) -> FrontEnd | None:
    """Return the front end for a file's language, if it has one."""
    language = language_of(path)
    return _front_end(language.key) if language and language.imports else None


@cache
def _front_end(key: str) -> FrontEnd:
    front_end: FrontEnd = import_module(f".{key}.front_end", __package__).FRONT_END
    return front_end
