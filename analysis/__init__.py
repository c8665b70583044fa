"""Metrics, each defined once as a SQL view, and the history that they are computed from."""
