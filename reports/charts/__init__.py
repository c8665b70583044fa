"""Altair charts. They draw what the views hold, and compute no metric."""
