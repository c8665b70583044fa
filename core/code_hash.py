"""Hashes the package's own code and rules, so that no release can forget to say that they changed."""

import os
from functools import cache
from hashlib import sha256
from pathlib import Path

from .ids import hash_hex

_PACKAGE = Path(__file__).parents[1]


def code_hash(*folders: str) -> str:
    """Hash the Python, SQL and TOML files under these folders of the package, alike on every system."""
    return hash_hex(*map(_of_folder, folders))


@cache
def _of_folder(name: str) -> str:
    digest = sha256()
    for folder, subfolders, files in os.walk(_PACKAGE / name):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for file in sorted(files):
            if file.endswith((".py", ".sql", ".toml")):
                # Every command pays for this, and a Path for each file would double its time.
                with open(f"{folder}/{file}", "rb", buffering=0) as code:  # noqa: PTH123
                    digest.update(code.read().replace(b"\r", b"") + b"\0")
    return digest.hexdigest()
