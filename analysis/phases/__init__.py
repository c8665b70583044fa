"""Finds the phases of a history, and tests each against the one before it."""
