"""Follows a test through its variables, helpers and branches without running it."""
