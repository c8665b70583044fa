"""Reads what a file declares: groups, classes, examples, hooks, `let` and shared examples."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...model.suite import Role, Step
from ...model.syntax import Block, Class, Function, Statement
from ...model.terms import NULL, TRUE, Term, call, name, node, show
from ...tracing.flow import MAX_ROWS, run_block
from ...tracing.outcomes import statements_in
from ...tracing.tracer import Loader
from ...tracing.values import Closure, Scope, element_of, rows_of
from .assertions import opaque_claim
from .checks import CHECK_NAME, CheckTracer
from .groups import Example, Group, Hook, Metadata, Method
from .idioms import split_options, words
from .tracer import known, passed

_MAX_NESTING = 30
_EXAMPLE_MACRO = re.compile(r"(?:it|should|test)_\w+|\w+_examples|run_test!")
_TESTS_MODULE = re.compile(r"\wTests?$")
_CHECKS = re.compile(r"assert|refute|is_expected|expect$|should|must_|wont_|(?:not_)?to$|to_not$")


class Declarations(CheckTracer):
    """Follows the code outside examples. A subclass runs the examples."""

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self.file = file
        self.is_declaring = True
        self.groups: list[Group] = []
        self.namespaces: dict[str, Group] = {}
        self.unused_shared: dict[Function, tuple[Group, str, Closure]] = {}
        self._anchor = self.site
        """The last place in the file itself, at which the examples that other files define are reported."""
        self._depth = 0
        self._in_singleton = False

    def evaluate(self, term: Term, scope: Scope) -> Term:
        if term.op in ("def", "def self") and isinstance(term.ref, Function):
            self._define(str(term.value), Closure(term.ref, scope), term.op != "def" or self._in_singleton)
            return Term("lit", term.value)
        if isinstance(term.ref, Class):
            if self.is_declaring:
                self._open(term, term.ref, scope)
            return NULL
        if self.is_declaring and self.site.file == self.file:
            self._anchor = self.site
            if term.path == "should" and term.arguments and term.arguments[0].op not in ("template", "lit"):
                body = Function((), (Statement("do", self.site, (term,)),), self.site)
                self._example("it", [], Closure(body, scope))
                return NULL
        if self.is_declaring and term.op == "call" and term.path == "should":
            return super(CheckTracer, self).evaluate(term, scope)
        return super().evaluate(term, scope)

    def dispatch(self, receiver: Term | None, method: str, given: list[Term], block: Term | None) -> Term:
        if self.is_declaring and (receiver is None or receiver.path == "RSpec"):
            body = block.ref if block and isinstance(block.ref, Closure) else None
            for group in self.group.ancestry():
                if method in group.class_methods:
                    return self.follow(group.class_methods[method].closure, given, block) or call(
                        name(method), *given
                    )
            if self._declare(method, given, body):
                return NULL
            if not self.definitions(method) and self._unknown_macro(method, given, body):
                return NULL
        return super().dispatch(receiver, method, given, block)

    def iterate(self, source: Term, block: Closure) -> None:
        if not self.is_declaring:
            return super().iterate(source, block)
        rows = rows_of(source)
        if source == node("list"):
            return None
        for row in rows if rows and len(rows) <= MAX_ROWS else (element_of(source),):
            self.run(block, [row])
        return None

    def run(self, block: Closure, given: Sequence[Term] = ()) -> None:
        """Follow a block of declarations."""
        scope = Scope(block.scope)
        for parameter, value in zip(
            block.function.parameters, passed(block.function, given, None), strict=True
        ):
            self.bind(parameter, value, scope)
        self.run_body(block.function.body, scope)

    def run_body(self, body: Block, scope: Scope) -> None:
        if self._depth < _MAX_NESTING:
            saved = self.site, self.flow.guards
            self._depth += 1
            run_block(self, body, scope)
            self._depth -= 1
            self.site, self.flow.guards = saved

    @contextmanager
    def inside(self, group: Group) -> Iterator[Group]:
        outer, self.group = self.group, group
        yield group
        self.group = outer

    def nested(self, title: str, given: Sequence[Term] = ()) -> Group:
        """Add a group to the current one."""
        group = Group(title, self.group, (*self.group.titles, title), metadata=self.metadata(given[1:]))
        if given and given[0].label[:1].isupper():
            group.described = given[0]
        self.groups.append(group)
        return group

    def metadata(self, given: Sequence[Term]) -> Metadata:
        tags, options = split_options(given)
        entries = {tag.text: TRUE for tag in tags if tag.text} | options
        return {key: (value, self.site.opening()) for key, value in entries.items()}

    def _declare(self, method: str, given: list[Term], body: Closure | None) -> bool:
        """Handle a word of the libraries' own; return whether the method is one."""
        group, first = self.group, given[0] if given else NULL
        plain = (
            method[1:]
            if method[:1] in ("x", "f") and method[1:] in words("groups") | words("examples")
            else method
        )
        marks = {"x": ["skip"], "f": ["focus"]}[method[0]] if plain != method else []
        if plain in words("groups"):
            with self.inside(self.nested(_title(first), given)) as inner:
                inner.metadata |= {mark: (TRUE, self.site.opening()) for mark in marks}
                if body:
                    self.run(body)
        elif plain in words("examples") and (body or given):
            marks += [plain] if plain in ("focus", "skip", "pending") else [] if body else ["skip"]
            example = self._example(plain, given, body)
            example.metadata |= {mark: (TRUE, self.site.opening()) for mark in marks}
        elif method in words("memoized") and body:
            label = first.text or "subject"
            group.methods[label] = Method(body, is_memoized=True)
            if method.startswith("subject") and first.text:
                alias = Function((), (Statement("do", self.site, (name(label),)),), self.site)
                group.methods["subject"] = Method(Closure(alias, Scope()))
            if method.endswith("!"):
                group.hooks.append(Hook("before", label))
        elif method == "data" and given and not body:
            is_single = len(given) > 1 and first.text is not None
            group.rows |= {_title(first): given[1]} if is_single else first.entries
        elif method == "where" and (table := self._table(given, body)):
            group.table = table
        elif method == "with_them" and body and group.table:
            self._with_them(body)
        elif method == "define_method" and body:
            self._define(_title(first), body, False)
        elif method in words("shared_definitions") and body:
            group.shared[_title(first)] = body
            if self.site.file == self.file:
                self.unused_shared[body.function] = group, _title(first), body
        elif method in words("shared_uses") and given:
            self._use_shared(method, given, body)
        elif method in ("include", "prepend", "extend") and given:
            for module in (each.ref for each in given if isinstance(each.ref, Group)):
                if method == "extend":
                    group.class_methods |= module.methods
                else:
                    group.mixins.append(module)
            for each in given:
                if _TESTS_MODULE.search(each.label) and not self._has_tests_here(each):
                    self._opaque_example(f"includes {each.label}", each.label, ())
        elif method in ("private", "protected", "public"):
            group.is_private = method != "public" if not given else group.is_private
            for each in given if method != "public" else ():
                group.test_methods.pop(each.text or "", None)
        elif method in ("included", "class_eval") and body:
            self.run(body)
        else:
            return self.add_hook(group, method, given, body)
        return True

    def _has_tests_here(self, module: Term) -> bool:
        found = module.ref if isinstance(module.ref, Group) else Group()
        return any(each.site.file == self.file for each in (*found.examples, *found.test_methods.values()))

    def _table(self, names: Sequence[Term], body: Closure | None) -> list[dict[str, Term]]:
        """Return the cases of `where(:a, :b)`, whose block gives a list of rows, or lines such as `1 | 2`."""
        if body is None:
            return []
        lines = [self.evaluate(s.terms[0], body.scope) for s in body.function.body if s.kind == "do"]
        rows = lines[0].args if len(lines) == 1 and lines[0].op == "list" else lines
        return [dict(zip(map(_title, names), _cells(row), strict=False)) for row in rows[:MAX_ROWS]]

    def _with_them(self, body: Closure) -> None:
        for row in self.group.table:
            with self.inside(self.nested(", ".join(f"{k}: {show(v)}" for k, v in row.items()))) as case:
                for label, value in row.items():
                    read = Function((), (Statement("do", self.site, (known(value),)),), self.site)
                    case.methods[label] = Method(Closure(read, Scope()))
                self.run(body)

    def add_hook(self, group: Group, method: str, given: list[Term], body: Closure | None) -> bool:
        when = "before" if method in words("before") else "after" if method in words("after") else method
        if when not in ("before", "around", "after"):
            return False
        filters = self.metadata(
            [g for g in given if g.text not in ("each", "example", "all", "context", "suite")]
        )
        group.hooks += [Hook(when, body, filters)] if body else [Hook(when, key) for key in filters]
        return True

    def _conditions(self) -> list[Step]:
        """Return a skip if what is being declared is only declared on some condition."""
        return [
            Step(
                Role.SKIP,
                node("not", guard.args[0]),
                guard.ref[0] if isinstance(guard.ref, tuple) else self.site,
            )
            for guard in sorted(self.flow.guards, key=lambda guard: guard.key)
        ]

    def _example(self, method: str, given: Sequence[Term], body: Closure | None) -> Example:
        site = (self.site if self.site.file == self.file else self._anchor).opening()
        is_titled = bool(given) and given[0].op != "dict"
        title = _title(given[0]) if is_titled else ""
        template = (
            re.sub(r"#\{.*?\}", "*", self.site.opening().text) if "#{" in self.site.opening().text else title
        )
        if method == "test":
            title = "test_" + re.sub(r"\s+", "_", title)
            template = template if "*" in template else title
        if body and (method == "its" or not is_titled):
            title = f"{title} {_described_by(body)}".strip()
        example = Example(title, template, site, body, self.metadata(given[is_titled:]), self._conditions())
        example.subject_path = given[0] if method == "its" and given else None
        example.rows, self.group.rows = self.group.rows, {}
        self.group.examples.append(example)
        return example

    def _define(self, label: str, body: Closure, on_class: bool) -> None:
        if not self.is_declaring:
            return
        (self.group.class_methods if on_class else self.group.methods)[label] = Method(body)
        if label.startswith("test_") and not on_class and not self.group.is_private:
            example = self.group.test_methods[label] = Example(
                label, label, self.site.opening(), body, {}, self._conditions()
            )

            example.rows, self.group.rows = self.group.rows, {}

    def _open(self, term: Term, definition: Class, scope: Scope) -> None:
        """Follow the body of a class or a module."""
        if term.op == "singleton_class":
            self._in_singleton, was_private = True, self.group.is_private
            self.run_body(definition.body, Scope(scope))
            self._in_singleton, self.group.is_private = False, was_private
            return
        label = str(term.value).rpartition("::")[2]
        path = "::".join([*self.group.titles[-1:], str(term.value)])
        bases = [self.evaluate(base, scope) for base in definition.bases]
        if (group := self.namespaces.get(path)) is None:
            written = "::".join(link.label for link in [*bases[0].chain()][::-1]) if bases else ""
            base = bases[0].ref if bases and isinstance(bases[0].ref, Group) else self._library_base(written)
            group = self.namespaces[path] = Group(f"{label} < {written}", base, (path,))
            self.groups.append(group)
        self.bind(name(label), name(label, group), scope)
        group.is_private = False
        with self.inside(group):
            self.run_body(definition.body, Scope(scope))
        if term.op == "module" and self.site.file != self.file:
            # Support code is usually mixed in by means that the source does not show.
            self.root.mixins.insert(0, Group(methods=group.methods))

    def _library_base(self, written: str) -> Group:
        """Return what the helpers have added to a library's class. Rails' own all derive from one."""
        is_rails = written.startswith(("Action", "Active"))
        rails = self.namespaces.get("ActiveSupport::TestCase") if is_rails else None
        return self.namespaces.get(written) or rails or self.namespaces.get("Minitest::Test") or self.root

    def _use_shared(self, method: str, given: list[Term], extension: Closure | None) -> None:
        title = _title(given[0])
        found = next(
            (g.shared[title] for g in (*self.group.ancestry(), *self.groups) if title in g.shared), None
        )
        nests = method.startswith("it_")
        with self.inside(self.nested(f"behaves like {title}") if nests else self.group):
            if found:
                self.unused_shared.pop(found.function, None)
                self.run(found, given[1:])
            elif method != "include_context":
                self._opaque_example(title, re.sub(r"\W+", "_", title), given[1:])
            if extension:
                self.run(extension)

    def _opaque_example(self, title: str, label: str, given: Sequence[Term]) -> None:
        """Add one example that stands for those which code that is not at hand defines."""
        example, claim = self._example("it", [Term("lit", title)], None), opaque_claim(label, given)
        example.steps.append(Step(Role.CHECK, claim.subject, self.site, claim))

    def _unknown_macro(self, method: str, given: list[Term], body: Closure | None) -> bool:
        """Take a method that other code defines for a group or an example, if its block looks like one."""
        title = " ".join([method, *map(_title, split_options(given)[0][:1])])
        called = set(_called_in(body.function.body)) if body else set()
        if body and any(
            label in words("examples") - words("skips") | words("groups")
            or label in words("shared_uses")
            or _EXAMPLE_MACRO.fullmatch(label)
            for label in called
        ):
            with self.inside(self.nested(title, given) if given else self.group):
                self.run(body)
        elif body and any(_CHECKS.match(label) or CHECK_NAME.fullmatch(label) for label in called):
            self._example("it", [Term("lit", title), *given[1:]], body)
        elif _EXAMPLE_MACRO.fullmatch(method) and self.group is not self.root:
            self._opaque_example(title, method, given)
        else:
            return False
        return True


def _cells(row: Term) -> Sequence[Term]:
    if row.op == "|":
        return [*(_cells(row.args[0]) if row.args[0].op == "|" else row.args[:1]), row.args[1]]
    return row.args if row.op == "list" else [row]


def _called_in(body: Block) -> Iterator[str]:
    """Yield the name of the method that each statement calls, in the blocks within too."""
    for statement in statements_in(body):
        for term in statement.terms if statement.kind == "do" else ():
            yield term.label
            for block in (each.args[0].ref for each in term.arguments if each.op == "block"):
                if isinstance(block, Function):
                    yield from _called_in(block.body)


def _title(term: Term) -> str:
    if term.op == "template":
        return "".join("*" if part.text is None else part.text for part in term.args)
    if term.op == "attr" and term.label[:1].isupper():
        return term.path.replace(".", "::")
    return show(term)


def _described_by(body: Closure) -> str:
    """Return a title for an example that has none, much as RSpec makes one from its last matcher."""
    text = body.function.body[-1].site.text if body.function.body else ""
    text = re.sub(
        r"^(?:is_expected|expect\b.*?[)}])\s*\.(?=to|not_to)|^should", "is expected ", text, flags=re.S
    )
    return " ".join(
        re.sub(r"\b(?<!:)[a-z_]+\b|[()]", lambda word: re.sub("[_()]", " ", word[0]), text).split()
    )
