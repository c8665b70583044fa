"""The traits of Ruby."""

from ...model.traits import Traits

TRAITS = Traits(
    has_block_scope=False,
    assignment_declares=False,
    omitted_arguments_are_null=False,
    instance_keyword="self",
    static_decorator=None,
    constructor_name="initialize",
    has_default_time_limit=False,
)
