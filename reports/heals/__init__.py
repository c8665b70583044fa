"""Locator heals: how a healer did on a benchmark, and which of its real heals to doubt."""
