"""Finds the tests of a Ruby file as RSpec and Minitest would, with hooks, metadata and configuration."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .....sources.import_rules.ruby import HELPER, SUPPORT
from ...model.suite import UNKNOWN_AMOUNT, Role, Step, Test
from ...model.syntax import Block
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, name, negate, node
from ...tracing.calls import amount_of
from ...tracing.flow import run_block
from ...tracing.guards import fold_condition, guards_for
from ...tracing.tracer import Loader
from ...tracing.values import Closure, Scope
from .checks import milliseconds
from .declarations import Declarations
from .groups import Example, Group, Metadata
from .idioms import send

_TEST_CLASS = re.compile(r"Test|Spec|Case")
_CONFIG, _EXAMPLE, _METADATA = name("RSpec configuration"), name("running example"), name("its metadata")
_RUN = call(attr(_EXAMPLE, "run"))
_NEVER = guards_for(FALSE)
_RUNNING = ("run", "call", "run_with_retry", "method", "to_proc")
_INCLUSIONS = ("filter_run", "filter_run_including")


def collect(block: Block, file: str, load: Loader) -> list[Test]:
    """Return the tests that the lowered file defines."""
    return list(_Ruby(file, load).tests(block))


class _Ruby(Declarations):
    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self._required: set[str] = set()
        self._filters: list[tuple[bool, Metadata, Step]] = []
        """Whether a filter excludes what it matches, its conditions, and the skip that it amounts to."""
        self._derived: list[tuple[Metadata, Closure]] = []
        self._current: Metadata = {}

    def tests(self, block: Block) -> Iterator[Test]:
        for module in (HELPER, SUPPORT):
            self._require(self.file, module)
        run_block(self, block, Scope())
        while self.unused_shared:  # Other files use them.
            group, title, body = self.unused_shared.pop(next(iter(self.unused_shared)))
            with self.inside(group), self.inside(self.nested(title)):
                self.run(body)
        self.is_declaring = False
        settings = [step for step in self.steps if step.role in (Role.TIME_LIMIT, Role.RETRIES)]
        found = [(g, each) for g in (self.root, *self.groups) for each in self._examples(g)]
        found.sort(key=lambda pair: pair[1].site.line)
        marks = [self._metadata_of(group, example) for group, example in found]
        focus = next((each["focus"][1] for each in marks if _is_set(each, "focus")), None)
        for (group, example), metadata in zip(found, marks, strict=True):
            unfocused = (
                [Step(Role.SKIP, name("only"), focus)] if focus and not _is_set(metadata, "focus") else []
            )
            with self.inside(group), self.one_test([*settings, *unfocused, *example.steps]) as steps:
                self.site, self.memos, self._current = example.site, {}, metadata
                self._follow_example(example)
                steps[:] = [step for step in steps if step.role is not Role.SKIP or not step.guards & _NEVER]
            yield Test(group.titles, example.title, example.site, steps, example.template, self.traits)

    def _examples(self, group: Group) -> list[Example]:
        """Return a group's own examples and, of a class, the test methods that it inherits."""
        found = list(group.examples)
        is_mixed_in = any(group in other.mixins for other in self.groups)
        if group in self.namespaces.values():
            owners = [*group.ancestry()] if _TEST_CLASS.search(group.title) and not is_mixed_in else []
        else:
            owners = [group]
        methods = {key: each for owner in owners[::-1] for key, each in owner.test_methods.items()}
        return [
            case
            for each in (*found, *methods.values())
            if each.site.file == self.file
            for case in _cases(each)
        ]

    def _metadata_of(self, group: Group, example: Example) -> Metadata:
        inherited = [each.metadata for each in group.ancestry()][::-1]
        return {key: value for each in (*inherited, example.metadata) for key, value in each.items()}

    def _require(self, importer: str, module: str) -> None:
        if found := self._load(importer, module):
            site, block = self.site, found[1]
            fresh = tuple(each for each in block if each.site.file not in {self.file, *self._required})
            self._required |= {each.site.file for each in block}
            with self.inside(self.root):
                for file in dict.fromkeys(each.site.file for each in fresh):
                    self.run_body(tuple(each for each in fresh if each.site.file == file), Scope())
            self.site = site

    def dispatch(self, receiver: Term | None, method: str, given: list[Term], block: Term | None) -> Term:
        body = block.ref if block and isinstance(block.ref, Closure) else None
        if receiver is None and method in ("require", "require_relative") and given and given[0].text:
            if self.is_declaring:
                self._require(self.site.file, ("" if method == "require" else "./") + given[0].text)
        elif receiver is not None and (receiver.path, method) == ("RSpec", "configure") and body:
            self.run(body, [_CONFIG])
        elif (
            receiver is not None
            and (receiver.path, method) == ("RSpec.Matchers", "define")
            and given
            and body
        ):
            self.custom_matchers[str(given[0].value)] = body
        elif receiver == _CONFIG:
            self._configure(method, given, body)
        elif receiver is not None and (receiver.path, method) == ("Minitest.Retry", "use!"):
            self.record(Role.RETRIES, NULL, UNKNOWN_AMOUNT)
        elif receiver == _EXAMPLE and method == "metadata":
            return node("dict", *(node("pair", Term("lit", k), v) for k, (v, _) in self._current.items()))
        elif receiver == _EXAMPLE and method in ("skip", "pending"):
            self.skip()
        elif block == _EXAMPLE or (receiver == _EXAMPLE and method in _RUNNING):
            self.record(Role.ACTION, _RUN)
            if method == "run_with_retry":
                self.record(
                    Role.RETRIES, NULL, amount_of(given[0].entries.get("retry", NULL) if given else NULL)
                )
        else:
            if _EXAMPLE in given and not self.definitions(method):
                self.record(Role.ACTION, _RUN)
            return super().dispatch(receiver, method, given, block)
        return NULL

    def evaluate(self, term: Term, scope: Scope) -> Term:
        value = super().evaluate(term, scope)
        is_absent = term.op == "index" and term.args[0].label == "metadata" and value.op == "index"
        return NULL if is_absent and value.args[0].op == "dict" else value

    def bind(self, pattern: Term, value: Term | None, scope: Scope, declare: bool = True) -> None:
        if value is not None and pattern.op == "attr":
            if pattern.label == "default_max_wait_time":
                self.record(Role.TIME_LIMIT, NULL, milliseconds(value))
            elif pattern.label == "default_retry_count":
                self.record(Role.RETRIES, NULL, amount_of(value))
        elif value is not None and pattern.op == "index" and scope.get(pattern.args[0].label) == _METADATA:
            self._apply({str(pattern.args[1].value): (value, self.site)})
        super().bind(pattern, value, scope, declare)

    def _configure(self, method: str, given: list[Term], body: Closure | None) -> None:
        conditions = self.metadata(given)
        if method in (*_INCLUSIONS, "filter_run_excluding") and conditions and "focus" not in conditions:
            skip = Step(Role.SKIP, name("filtered out"), self.site, guards=self.flow.guards)
            self._filters.append((method not in _INCLUSIONS, conditions, skip))
        elif method == "define_derived_metadata" and body:
            self._derived.append((conditions, body))
        elif method == "extend" and given and isinstance(given[0].ref, Group):
            self.root.class_methods |= given[0].ref.methods
        elif not any(each.text == "suite" for each in given):
            self.add_hook(self.root, method, given, body)

    def _matches(self, conditions: Metadata) -> list[bool]:
        """Return, for each condition on metadata, whether the running example meets it."""
        return [
            _is_set(self._current, key) if wanted == TRUE else self._current.get(key, (NULL,))[0] == wanted
            for key, (wanted, _) in conditions.items()
        ]

    def _apply(self, metadata: Metadata) -> None:
        """Record the skips, retries and time limits that metadata stands for."""
        for key, (written, self.site) in metadata.items():
            value = fold_condition(written)
            if key in ("skip", "pending", "unless", "if"):
                value = fold_condition(negate(value)) if key == "if" else value
                if value not in (FALSE, NULL):
                    self.skip(None if value.op in ("lit", "template") else value)
            elif key == "retry" and value.number not in (0, 1):
                self.record(Role.RETRIES, NULL, amount_of(value))
            elif key == "timeout":
                self.record(Role.TIME_LIMIT, NULL, milliseconds(value))

    def _follow_example(self, example: Example) -> None:
        self._apply(self._current)
        for excludes, conditions, skip in self._filters:
            if any(self._matches(conditions)) == excludes:
                self.steps.append(replace(skip))
        for conditions, body in self._derived:
            if all(self._matches(conditions)):
                self.follow(body, [_METADATA])
        groups = [*self.group.ancestry()][::-1]
        hooks = [hook for group in groups for hook in group.hooks if all(self._matches(hook.only_for))]
        self.site, self.subject = example.site, None
        for action in (*(hook.action for hook in hooks if hook.when == "before"), "setup"):
            self._run_hook(action)
        start = len(self.steps)
        if path := example.subject_path:
            self.subject = self.dispatch(None, "subject", [], None)
            for method in path.text.split(".") if path.text else ():
                self.subject = send(self.subject, method)
            self.subject = node("index", self.subject, path.args[0]) if path.args else self.subject
        if example.body:
            self.follow(example.body, [*example.rows.values()] or [_EXAMPLE])
        own = self.steps[start:]
        checks = [step for step in own if step.role is Role.CHECK]
        if all(step.incidental for step in checks):
            for step in checks:  # With no other check, a `raise` of the example's own is what it is for.
                step.incidental = step.called_at is not None or "raise" not in step.site.text
        for action in ("teardown", *(hook.action for hook in hooks[::-1] if hook.when == "after")):
            self._run_hook(action)
        for hook in hooks:
            if hook.when == "around" and isinstance(hook.action, Closure):
                self._wrap(hook.action, own)

    def _run_hook(self, action: Closure | str) -> None:
        if isinstance(action, Closure):
            self.follow(action, [_EXAMPLE])
        elif self.definitions(action):
            self.dispatch(None, action, [], None)

    def _wrap(self, hook: Closure, wrapped: list[Step]) -> None:
        """Give an example's steps the guards, catches and retries that an `around` hook puts on its run."""
        start = len(self.steps)
        self.follow(hook, [_EXAMPLE])
        runs = [step for step in self.steps[start:] if step.term == _RUN]
        self.steps[start:] = [s for s in self.steps[start:] if s.role not in (Role.ACTION, Role.WAIT)]
        self.site = hook.function.site
        if not runs:
            return self.skip()
        for step in wrapped:
            step.guards |= frozenset.intersection(*(each.guards for each in runs))
            if all(each.swallowed for each in runs):
                step.swallow(runs[0].swallowed, *runs[0].swallowed_at)
        if any(each.repeated for each in runs):
            self.record(Role.RETRIES, NULL, UNKNOWN_AMOUNT)
        return None


def _cases(example: Example) -> list[Example]:
    rows = example.rows.items()
    return [replace(example, title=f"{example.title}[{key}]", rows={key: row}) for key, row in rows] or [
        example
    ]


def _is_set(metadata: Metadata, key: str) -> bool:
    return key in metadata and metadata[key][0] not in (FALSE, NULL)
