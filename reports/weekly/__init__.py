"""The weekly reliability report."""
