"""Reads Java tests."""
