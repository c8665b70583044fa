"""Opening the store for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .options import Given

if TYPE_CHECKING:
    from ..api import Store


def open_store(db: Path) -> "Store":
    from .. import api

    return api.open(db)


@contextmanager
def open_history(db: Path, filters: Given) -> Iterator["Store"]:
    with open_store(db) as store:
        yield store
