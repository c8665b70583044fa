"""The declarations of a package, which may stand in any order and in any of its files."""

from ...model.syntax import Block, Statement
from ...tracing.values import Scope


class Package(Scope):
    """A scope whose names are evaluated when first used, since a test uses few of a package's."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.declarations: dict[str, Statement] = {}
        self.imports: dict[str, list[Statement]] = {}
        """By the local name. Those of all its files are taken together."""
        self.methods: dict[str, list[str]] = {}
        """The declared names of each type's methods."""
        for statement in block:
            identifier = statement.terms[0].label if statement.terms else ""
            if statement.kind == "import":
                self.imports.setdefault(identifier, []).append(statement)
            elif statement.kind == "declare" and identifier not in ("", "_"):
                self.declarations[identifier] = statement
                if "." in identifier:
                    self.methods.setdefault(identifier.partition(".")[0], []).append(identifier)


def package_of(scope: Scope) -> Package:
    while not isinstance(scope, Package):
        assert scope.parent is not None
        scope = scope.parent
    return scope
