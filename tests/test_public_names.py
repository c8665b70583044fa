import ast
import inspect
import re
from pathlib import Path

import truegreen


def test_type_checkers_see_the_names_that_load_on_first_use():
    tree = ast.parse(Path(truegreen.__file__).read_text(encoding="utf-8"))
    declared = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}

    assert sorted(declared) == dir(truegreen)
    assert [getattr(truegreen, name).__name__ for name in dir(truegreen)] == dir(truegreen)


def test_every_class_that_a_store_returns_is_exported():
    returned = {
        name
        for called, method in inspect.getmembers(truegreen.Store, inspect.isfunction)
        if not called.startswith("_") and called not in ("reading", "writing")
        for name in re.findall(r"\b[A-Z]\w+", str(inspect.signature(method).return_annotation))
    }

    assert "Report" in returned
    assert returned - {"DataFrame", "Path", "None"} <= set(dir(truegreen))
