"""The ways in which languages differ that matter to the tracer and to the comparison."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    """One language's semantics. No field has a default, so that a new language states each of them."""

    has_block_scope: bool
    """A name declared in a branch or a loop ends with that block."""
    assignment_declares: bool
    """Assigning to a name makes a local variable, and leaves an outer one of that name alone."""
    omitted_arguments_are_null: bool
    """A parameter that a call leaves out, and that has no default, is null."""
    instance_keyword: str | None
    """The name by which a method knows its instance; None if that is passed as the first argument."""
    static_decorator: str | None
    """The decorator of a method to which no instance is passed, if there is one."""
    constructor_name: str
    """The method that runs when a class is instantiated."""
    has_default_time_limit: bool
    """The usual runners limit a test's time unasked, so a test's first own limit is taken to raise that."""
    runs_skipped_on_request: bool = False
    """Whether the runner has an option to run skipped tests, so that slow ones are commonly skipped."""
