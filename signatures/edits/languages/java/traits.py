"""The traits of Java."""

from ...model.traits import Traits

TRAITS = Traits(
    has_block_scope=True,
    assignment_declares=False,
    omitted_arguments_are_null=False,
    instance_keyword="this",
    static_decorator=None,
    constructor_name="<init>",
    has_default_time_limit=False,
)
