"""Reads the object that a JavaScript or JSON configuration exports, as far as its text spells it out."""

import math
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from tree_sitter import Node, Parser

from ....sources.import_rules.javascript import script_files
from ..languages.javascript.lowering import grammar_of
from ..model.syntax import Site, parse, parts_of, text_of, unescape

_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "await_expression")
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
_MUTATION = re.compile(
    r"\b(\w+)((?:[?!]?\.\w+)+?)(?:\s*(?:\?\?|\|\|)?=(?![=>])|\.(?:push|unshift|splice|pop|shift)\()"
)
_MAX_IMPORT_DEPTH = 4
_REST = "..."
"""The key for an unknown object that was spread into a known one, and so may hold any key."""
# Spreads of the runners' own defaults, which select no test of the project.
_HARMLESS = ("...devices", "...configDefaults.exclude", "...defaultExclude")
_MAX_ITEMS = 2_000


@dataclass(frozen=True, slots=True)
class Value:
    """A value in a configuration. With no field but its site, only running the file would tell it."""

    site: Site
    text: str | None = None
    expression: str | None = None
    amounts: tuple[float, ...] = ()
    items: tuple["Value", ...] | None = None
    entries: dict[str, "Value"] | None = None

    def get(self, dotted: str) -> "Value | None":
        """Return the value of a key; None where the key is surely absent."""
        if self.entries is None:
            return Value(self.site)
        key, _, rest = dotted.partition(".")
        found = self.entries.get(key) or self.entries.get(_REST)
        return found.get(rest) if found and rest else found

    def listed(self) -> tuple["Value", ...]:
        return (self,) if self.items is None else self.items


def exported(file: str, sources: Mapping[str, str]) -> Value | None:
    """Return what a file exports by default. It may import the other sources."""
    return _Reader(file, sources, 0).exports()


def imported_file(importer: str, module: str, sources: Mapping[str, str]) -> str | None:
    base = posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))
    paths = (base, *script_files(base)) if module.startswith(".") else ()
    return next(filter(sources.__contains__, paths), None)


def _merged(base: Value, own: Value, joins_lists: bool) -> Value:
    """Merge two configurations at every depth, as Vite's `mergeConfig` does if it `joins_lists`."""
    if own.items is not None and joins_lists:
        return replace(own, items=(*base.listed(), *own.items))
    if own.entries is None:
        return own
    entries = {_REST: Value(base.site)} if base.entries is None else dict(base.entries)
    for key, value in own.entries.items():
        known = entries.get(key) or entries.get(_REST)
        entries[key] = _merged(known, value, joins_lists) if known else value
    return replace(own, entries=entries)


def _with(value: Value, keys: list[str], new: Value) -> Value:
    if not keys or value.entries is None:
        return new
    inner = value.entries.get(keys[0]) or Value(new.site, entries={})
    return replace(value, entries=value.entries | {keys[0]: _with(inner, keys[1:], new)})


class _Reader:
    def __init__(self, file: str, sources: Mapping[str, str], depth: int) -> None:
        self.file, self.sources, self.depth = file, sources, depth
        self.lines = sources[file].replace("\r\n", "\n").replace("\r", "\n").split("\n")
        self.names: dict[str, Value] = {}
        self.definitions: dict[str, str] = {}

    def exports(self) -> Value | None:
        source = self.sources[self.file].removeprefix("\ufeff")
        source = f"export default {source}" if self.file.endswith(".json") else source
        return self._block(parse(Parser(grammar_of("config.ts")), source))

    def _block(self, block: Node) -> Value | None:
        """Note the names that a file or a function's body defines, and return what it exports or returns."""
        result = None
        for statement in parts_of(block):
            field, parts = statement.child_by_field_name, parts_of(statement)
            declaration = field("declaration") or statement
            if statement.type == "import_statement":
                self._import(statement)
            elif declaration.type == "function_declaration":
                self.names[text_of(declaration.child_by_field_name("name"))] = self.value(declaration)
                result = declaration if text_of(statement).startswith("export default") else result
            elif declaration.type in ("lexical_declaration", "variable_declaration"):
                for part in parts_of(declaration):
                    if given := part.child_by_field_name("value"):
                        self._declare(part.child_by_field_name("name"), given)
            elif statement.type in ("return_statement", "export_statement") and parts:
                result = result if parts[-1].type == "export_clause" else parts[-1]
            elif parts and text_of(parts[0].child_by_field_name("left")) == "module.exports":
                result = parts[0].child_by_field_name("right")
            elif block.type != "program" and re.search(r"\breturn\b", text_of(statement)):
                return self._unknown(block)
            else:
                self._mutate(statement)
        return self.value(result) if result else None

    def _declare(self, pattern: Node | None, given: Node) -> None:
        value = self.value(given)
        self.names[text_of(pattern)], self.definitions[text_of(pattern)] = value, text_of(given)
        for part in parts_of(pattern):
            if part.type == "shorthand_property_identifier_pattern" and (found := value.get(text_of(part))):
                self.names[text_of(part)] = found

    def _mutate(self, statement: Node) -> None:
        """Follow a plain assignment to a key. After any other change to it, the key is unknown."""
        first = next(iter(parts_of(statement)), statement)
        right = first.child_by_field_name("right") if first.type == "assignment_expression" else None
        for name, path in _MUTATION.findall(text_of(statement)):
            if name in self.names:
                new = self.value(right) if right else self._unknown(statement)
                self.names[name] = _with(self.names[name], re.findall(r"\w+", path), new)

    def _module(self, name: str) -> tuple[Value | None, dict[str, Value]]:
        """Return another file's default export and its names."""
        path = imported_file(self.file, name, self.sources)
        if path is None or self.depth >= _MAX_IMPORT_DEPTH:
            return None, {}
        reader = _Reader(path, self.sources, self.depth + 1)
        return reader.exports(), reader.names

    def _import(self, statement: Node) -> None:
        default, names = self._module(text_of(statement.child_by_field_name("source"))[1:-1])
        for part in parts_of(parts_of(statement)[0]):
            if part.type == "identifier" and default:
                self.names[text_of(part)] = default
            for field in (each.child_by_field_name for each in parts_of(part)):
                if found := names.get(text_of(field("name"))):
                    self.names[text_of(field("alias") or field("name"))] = found

    def _unknown(self, syntax: Node) -> Value:
        """Return a value whose text differs whenever its code, or that of a name in it, does."""
        text = text_of(syntax)
        used = filter(None, map(self.definitions.get, dict.fromkeys(re.findall(r"\w+", text))))
        return Value(Site(self.file, syntax.start_point[0] + 1, " ".join(" ".join((text, *used)).split())))

    def value(self, syntax: Node) -> Value:
        parts, field, row = parts_of(syntax), syntax.child_by_field_name, syntax.start_point[0]
        site = Site(self.file, row + 1, self.lines[row].strip()[:300])
        match syntax.type:
            case kind if kind in _WRAPPERS:
                return self.value(parts[0])
            case "identifier" | "shorthand_property_identifier":
                known = {"__dirname": Value(site, text="."), "undefined": Value(site, amounts=(0,))}
                return (known | self.names).get(text_of(syntax)) or self._unknown(syntax)
            case "member_expression" if (whole := self.value(parts[0])).entries is not None:
                return whole.get(text_of(field("property"))) or Value(site, amounts=(0,))
            case "string" | "template_string" if all(p.type != "template_substitution" for p in parts):
                pieces = (unescape(text_of(p)) if p.type == "escape_sequence" else text_of(p) for p in parts)
                return Value(site, text="".join(pieces))
            case "regex":
                flags = "(?i)" if "i" in text_of(field("flags")) else ""
                return Value(site, expression=flags + text_of(field("pattern")))
            case "true" | "false" | "null":
                return Value(site, amounts=(float(syntax.type == "true"),))
            case "number" | "unary_expression" if re.fullmatch(r"-?[\d_]*\.?\d+", text_of(syntax)):
                return Value(site, amounts=(float(text_of(syntax).replace("_", "")),))
            case "binary_expression" | "ternary_expression":
                sides = [self.value(part).amounts for part in parts[-2:]]
                if all(len(side) == 1 for side in sides) and text_of(field("operator")) in ("*", ""):
                    both = (*sides[0], *sides[1])
                    return Value(site, amounts=(math.prod(both),) if field("operator") else both)
            case "array":
                items = tuple(item for part in parts for item in self._items(part))
                return Value(site, items=items if len(items) <= _MAX_ITEMS else None)
            case "object":
                return Value(site, entries=self._entries(parts))
            case "call_expression" | "new_expression":
                given = list(map(self.value, parts_of(field("arguments"))))
                return self._call(text_of(parts[0]), given, site) or self._unknown(syntax)
            case kind if kind in _FUNCTIONS and (body := field("body")):
                outer = dict(self.names)
                result = self._block(body) if body.type == "statement_block" else self.value(body)
                self.names = outer
                return result or self._unknown(syntax)
        return self._unknown(syntax)

    def _call(self, callee: str, given: list[Value], site: Site) -> Value | None:
        texts = [each.text for each in given if each.text is not None]
        if callee in ("defineConfig", "defineProject", "createJestConfig") and len(given) == 1:
            return given[0]
        if callee in ("mergeConfig", "defineConfig") and len(given) >= 2:
            return _merged(given[0], given[1], joins_lists=callee == "mergeConfig")
        if callee in ("path.join", "path.resolve", "join", "resolve") and len(texts) == len(given):
            return Value(site, text="/".join(texts))
        if callee == "RegExp" and len(texts) == len(given) == 1:
            return Value(site, expression=texts[0])
        if callee == "require" and texts:
            return self._module(texts[0])[0]
        # A function stands for what it returns, in which its parameters are unknown.
        return None if given else self.names.get(callee)

    def _items(self, syntax: Node) -> tuple[Value, ...]:
        if syntax.type != "spread_element":
            return (self.value(syntax),)
        return () if text_of(syntax).startswith(_HARMLESS) else self.value(parts_of(syntax)[0]).listed()

    def _entries(self, parts: list[Node]) -> dict[str, Value]:
        entries: dict[str, Value] = {}
        for part in parts:
            field = part.child_by_field_name
            if part.type != "spread_element":
                key = text_of(field("key") or field("name") or part).strip("'\"")
                entries[key] = self.value(field("value") or part)
            elif not text_of(part).startswith(_HARMLESS):
                spread = self.value(parts_of(part)[0])
                entries = {_REST: Value(spread.site)} if spread.entries is None else entries | spread.entries
        return entries
