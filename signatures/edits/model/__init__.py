"""The language-neutral picture of a test file: terms, statements, claims, steps and tests."""
