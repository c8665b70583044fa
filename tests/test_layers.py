"""Holds the source to the layers of docs/contributing.md. Imports inside functions count too."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

LAYERS = [
    {"core"},
    {"sources", "sample_corpus"},
    {"ingest", "signatures"},
    {"analysis", "recording"},
    {"checking"},
    {"reports"},
    {"store", "integrations"},
    {"__init__"},
    {"cli"},
]
"""Each may import from the rows above its own, and from nothing beside it."""
RANK = {layer: rank for rank, row in enumerate(LAYERS) for layer in row}

NOT_SOURCE = {"benchmarks", "build", "tests", "venv"}
SQL = re.compile(r"\b(?:SELECT\s|INSERT INTO|DELETE FROM|CREATE TABLE|JOIN\s)")
OUTPUT_AND_EXITS = {"print", "exit", "sys.exit", "os._exit", "SystemExit", "Console"}
OUTPUT_AND_EXITS |= {"sys.stdout.write", "sys.stderr.write"}


@pytest.fixture(scope="module")
def trees():
    """By path without the ending, such as `core/errors` or `core/__init__`."""
    packages = [init.parent for init in ROOT.glob("*/__init__.py") if init.parent.name not in NOT_SOURCE]
    files = [*ROOT.glob("*.py"), *(file for package in packages for file in package.rglob("*.py"))]
    return {file.relative_to(ROOT).with_suffix("").as_posix(): ast.parse(file.read_bytes()) for file in files}


def layer_of(module):
    return module.partition("/")[0]


@cache
def nodes(tree, unless=None):
    """Every node but those in the body of a top-level `if` with this condition."""
    kept = [each for each in tree.body if not isinstance(each, ast.If) or ast.unparse(each.test) != unless]
    return [node for statement in kept for node in ast.walk(statement)]


def own_imports(module, trees, unless=None):
    found = set()
    for node in nodes(trees[module], unless):
        if isinstance(node, ast.ImportFrom) and node.level:
            origin = module.split("/")[: -node.level] + (node.module.split(".") if node.module else [])
            for alias in node.names:
                meanings = ([alias.name], [alias.name, "__init__"], [], ["__init__"])
                found.add(next(path for end in meanings if (path := "/".join(origin + end)) in trees))
    return found


def dotted(node):
    return f"{dotted(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def libraries(tree):
    names = [alias.name for node in nodes(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes(tree) if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names}


def test_every_folder_and_top_level_module_has_a_layer(trees):
    assert set(map(layer_of, trees)) - set(RANK) == set()


def test_imports_run_one_way(trees):
    crossings = [
        (module, target)
        for module in trees
        for target in own_imports(module, trees)
        if layer_of(module) != layer_of(target)
    ]

    assert ("cli/stores", "store/store") in crossings  # Made inside a function.
    assert [
        (module, target) for module, target in crossings if RANK[layer_of(target)] >= RANK[layer_of(module)]
    ] == []


def test_source_imports_itself_relatively(trees):
    assert [module for module, tree in trees.items() if "truegreen" in libraries(tree)] == []


def test_no_modules_import_each_other_in_a_circle(trees):
    """Imports for the type checker count too, but the modules that hold methods of Store may name it."""
    graph = {module: own_imports(module, trees) for module in trees}
    for module in filter(re.compile(r"store/\w+_methods").fullmatch, trees):
        graph[module] = own_imports(module, trees, unless="TYPE_CHECKING")

    assert set(TopologicalSorter(graph).static_order()) == set(trees)  # CycleError names the circle.


def test_only_the_command_line_prints_or_exits(trees):
    """A module that is run to write a page of the docs may do so under its `__main__` guard."""
    found = set()
    for module, tree in trees.items():
        for node in nodes(tree, unless="__name__ == '__main__'"):
            used = (
                node.func if isinstance(node, ast.Call) else node.exc if isinstance(node, ast.Raise) else None
            )
            if used and dotted(used) in OUTPUT_AND_EXITS:
                found.add(module)
        if "typer" in libraries(tree):
            found.add(module)

    assert "cli/app" in found
    found.discard("recording/runners/hooks/toolchain")  # It is a program, which stands in for another.
    assert {module for module in found if layer_of(module) != "cli"} == set()


def holding_sql(trees):
    return {
        module
        for module, tree in trees.items()
        if "duckdb" in libraries(tree)
        or any(isinstance(node, ast.Constant) and SQL.search(str(node.value)) for node in nodes(tree))
    }


def test_reports_leave_queries_to_the_analyses(trees):
    assert {module for module in holding_sql(trees) if layer_of(module) == "reports"} == set()


@pytest.mark.parametrize("layer", ["sources", "ingest", "signatures", "recording"])
def test_what_comes_before_the_store_knows_nothing_of_it(trees, layer):
    modules = {module for module in trees if layer_of(module) == layer}
    of_the_store = holding_sql(trees)

    assert "core/db/database" in of_the_store
    assert modules & of_the_store == set()
    assert {module for module in modules if own_imports(module, trees) & of_the_store} == set()
