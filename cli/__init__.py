"""Thin commands over the public API. Heavy modules are imported inside commands, to keep --help quick."""
