"""The traits of Rust."""

from ...model.traits import Traits

TRAITS = Traits(
    has_block_scope=True,
    assignment_declares=False,
    omitted_arguments_are_null=False,
    instance_keyword="self",
    static_decorator=None,
    constructor_name="",
    has_default_time_limit=False,
    runs_skipped_on_request=True,
)
