"""Agents and models side by side, on a benchmark's trials or on their own attempts."""
