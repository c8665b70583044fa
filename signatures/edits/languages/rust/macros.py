"""Lowers the macros in tests: those of the standard library, insta, approx and proptest, and a file's own."""

import re
import textwrap
from copy import copy
from typing import Self

from tree_sitter import Node

from ...model.syntax import Statement, UnreadableError, parts_of, text_of
from ...model.terms import FALSE, NULL, Term, attr, call, lit, mapping, name, negate, node
from ...model.vocabulary import matchers, name_key
from .lowering import BodyLowering, inline
from .macro_rules import expand
from .tokens import Tokens, inside, parsed, split
from .values import EPSILON, is_null, is_ok

MAX_EXPANSION_DEPTH = 6
_MAX_EXPANDED_CHARACTERS = 2_000_000
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w*)[^{}]*\}")
_SKIPS = re.compile(r"(?i)\Amacro_rules!\s*(?:\w*skip|require|need)|\"[^\"]*\bskipp")
_OPERATORS = ("==", "!=", "<", "<=", ">", ">=")


def macro_name(invocation: Node) -> str:
    return text_of(invocation.child_by_field_name("macro")).rpartition("::")[2].strip()


def arguments_of(invocation: Node) -> Node | None:
    return next((part for part in invocation.children if part.type == "token_tree"), None)


class MacroLowering(BodyLowering):
    def __init__(self, file: str) -> None:
        super().__init__(file)
        self.definitions: dict[str, Node] = {}
        self.depth = 0
        self._expanded = [0]
        """How much text the file's macros have made. The copies of a lowering share it."""

    def expansion(self, syntax: Node) -> tuple[Self, Node] | None:
        """Return a lowering for what one of the file's own macros makes, and its root."""
        definition, tree = self.definitions.get(macro_name(syntax)), arguments_of(syntax)
        text = expand(definition, tree) if definition and tree and self.depth < MAX_EXPANSION_DEPTH else None
        if text is None:
            return None
        self._expanded[0] += len(text)
        if self._expanded[0] > _MAX_EXPANDED_CHARACTERS:
            raise UnreadableError("has macros that expand to too much text to follow")
        inner = copy(self)
        inner.fixed_site, inner.depth = self.site(syntax), self.depth + 1
        # The last expression of a block needs no semicolon, but that of a file does.
        root = parsed(f"{{{text}\n}}")
        return None if root.has_error else (inner, parts_of(parts_of(root)[0])[0])

    def macro(self, syntax: Node) -> Term:
        label, tokens = macro_name(syntax), inside(arguments_of(syntax))
        if expansion := self.expansion(syntax):
            expansion[0].skips_by_return |= bool(_SKIPS.search(text_of(self.definitions[label])))
            return inline(expansion[0].body(expansion[1], "value"))
        pieces = split(tokens)
        meaning = matchers("rust/macros").get(name_key(re.sub("^(?:debug|prop)_(?=assert)", "", label)), "")
        if re.fullmatch(r"assert_\w*snapshot", label) and pieces:
            return self._snapshot(pieces)
        if pieces[1:] and pieces[-1][0].type == "@":
            # A project's own wrapper of an inline snapshot, whose settings come first.
            return self._snapshot(pieces[-2:])
        if (condition := self._asserted(meaning, pieces)) is not None:
            is_asserted = label.startswith(("assert", "debug_", "prop_", "ensure"))
            return inline([self.statement("assert", syntax, condition)]) if is_asserted else condition
        match meaning:
            case "panic":
                return inline([self.statement("assert", syntax, FALSE)])
            case "error":
                return inline([self.error(syntax)])
            case "print":
                return inline([])
            case "assume" if pieces:
                leaves = (self.statement("return", syntax),), ()
                return inline([self.statement("if", syntax, negate(self.argument(pieces[0])), blocks=leaves)])
            case "list":
                repeated = split(tokens, ";")
                return node(
                    *("repeat",) if repeated[1:] else ("list",),
                    *map(self.argument, repeated if repeated[1:] else pieces),
                )
            case "format" if pieces:
                return self._format(pieces)
            case "json":
                return self._json(tokens)
            case "select":
                return self._select(tokens, syntax)
            case "last" if pieces:
                return self.argument(pieces[-1])
            case "property" if pieces:
                return self.argument(tokens[-1:])
            case "statements":
                inner, root = self.reparsed(tokens, "{", "}")
                return inline(inner.body(next(iter(parts_of(root)), None)))
        if label.startswith(("skip", "require")):
            return inline(
                [self.statement("do", syntax, node("skip", call(name(label), *map(self.argument, pieces))))]
            )
        return call(name(f"{label}!"), *map(self.argument, pieces))

    def _asserted(self, meaning: str, pieces: list[list[Node]]) -> Term | None:
        """Return the condition that a macro asserts or tests; None if it is not such a macro."""
        kind = meaning.removeprefix("not ")
        needed = 1 if kind in ("true", "ok", "null") else 2
        if len(pieces) < needed:
            return None
        if kind in _OPERATORS:
            condition = node(kind, self.argument(pieces[0]), self.argument(pieces[1]))
        elif kind == "true":
            condition = self.argument(pieces[0])
        elif kind in ("ok", "null"):
            condition = (is_ok if kind == "ok" else is_null)(self.argument(pieces[0]))
        elif kind == "contains":
            condition = call(attr(self.argument(pieces[0]), "contains"), self.argument(pieces[1]))
        elif kind == "near":
            condition = self._near(pieces)
        elif kind == "matches":
            condition = self.matched(self.argument(pieces[0]), pieces[1])
        else:
            return None
        return condition if kind == meaning else negate(condition)

    def matched(self, value: Term, pattern: Tokens) -> Term:
        """Return the condition that a value matches a pattern, which may have a guard and a body."""
        has_body = any(token.type == "=>" for token in pattern)
        inner, root = self.reparsed(pattern, "match x { ", "}" if has_body else "=> () }")
        if root.has_error:
            return node("==", value, self.argument(pattern))
        arm = parts_of(parts_of(parts_of(root)[0])[0].child_by_field_name("body"))[0]
        condition = inner.matches(value, arm)
        if not has_body:
            return condition
        declared = inner.statement("declare", arm, name("$value"), value)
        holds, bound = inner.arm(arm, name("$value"))
        body = inner.body(arm.child_by_field_name("value"))
        return inline([declared, *bound, *body, inner.statement("do", arm, node("value", holds))])

    def _near(self, pieces: list[list[Node]]) -> Term:
        left, right, *options = map(self.argument, pieces)
        limits = [each.args[-1] if each.op in ("set", "<=") else each for each in options if not each.text]
        limit = limits[0] if limits else lit(EPSILON)
        for further in limits[1:]:
            limit = node("+", limit, further)
        return node("<=", call(attr(node("-", left, right), "abs")), limit)

    def _snapshot(self, pieces: list[list[Node]]) -> Term:
        """Return `snapshot!(value, text or name, is inline, redactions)`."""
        text = self.argument(pieces.pop()[1:]) if pieces[1:] and pieces[-1][0].type == "@" else None
        redactions = [piece for piece in pieces[1:] if text_of(piece[-1]).startswith("{") and len(piece) <= 3]
        given = [self.argument(piece) for piece in pieces if piece not in redactions]
        selectors = [self.argument(each[:1]) for piece in redactions for each in split(inside(piece[-1]))]
        if text is not None and text.text is not None:
            text = lit(textwrap.dedent(text.text).strip())
        title, value = given[:2] if given[1:] and text is None else (NULL, given[0])
        return call(name("snapshot!"), value, text or title, lit(text is not None), node("list", *selectors))

    def _format(self, pieces: list[list[Node]]) -> Term:
        template, *given = map(self.argument, pieces)
        if template.text is None:
            return node("template", template, *given)
        named = {each.args[0].label: each.args[1] for each in given if each.op == "set"}
        in_order, parts, at = iter(given), [], 0
        for found in _PLACEHOLDER.finditer(template.text):
            if (key := found[1]) is None:
                value = lit(found[0][0])
            elif key.isdecimal():
                value = given[int(key)] if int(key) < len(given) else NULL
            else:
                value = named.get(key, name(key)) if key else next(in_order, NULL)
            parts += [lit(template.text[at : found.start()]), value]
            at = found.end()
        parts = [part for part in (*parts, lit(template.text[at:])) if part != lit("")]
        return parts[0] if len(parts) == 1 else node("template", *parts)

    def _json(self, tokens: Tokens) -> Term:
        opening = text_of(tokens[0])[:1] if len(tokens) == 1 and tokens[0].type == "token_tree" else ""
        if opening == "[":
            return node("list", *map(self._json, split(inside(tokens[0]))))
        if opening == "{":
            pairs = [split(piece, ":") for piece in split(inside(tokens[0]))]
            return mapping({text_of(pair[0][0]).strip('"'): self._json(pair[-1]) for pair in pairs if pair})
        return NULL if [text_of(token) for token in tokens] == ["null"] else self.argument(tokens)

    def _select(self, tokens: Tokens, syntax: Node) -> Term:
        """Lower `select!` as a chain of branches, each taken if its future is the first to finish."""
        arms: list[tuple[list[Node], list[Node]]] = [([], [])]
        in_handler = False
        for token in tokens:
            handler = arms[-1][1]
            if token.type == "=>" and not in_handler:
                in_handler = True
            elif token.type != ",":
                arms[-1][in_handler].append(token)
            if in_handler and (token.type == "," or (len(handler) == 1 and text_of(handler[0])[:1] == "{")):
                arms.append(([], []))
                in_handler = False
        chain: tuple[Statement, ...] = ()
        for at, (head, handler) in enumerate(reversed([arm for arm in arms if arm[0] and arm[1]])):
            future = self.argument(split(head, "=")[-1]) if head[1:] else NULL
            inner, root = self.reparsed(handler, "{", "}")
            body = (self.statement("declare", syntax, name(text_of(head[0])), future), *inner.body(root))
            chain = (
                (self.statement("if", syntax, node("first", future), blocks=[body, chain]),) if at else body
            )
        return inline(chain)
