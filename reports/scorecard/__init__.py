"""Agents or models side by side, with no ranking."""
