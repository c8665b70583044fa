"""Reads the tests of Ruby files."""
