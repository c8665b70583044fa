"""Example data: a synthetic reconstruction of a published study, and a few real repair loops."""

from pathlib import Path

PAPER = Path(__file__).parent / "paper"
"""Synthetic native reports that give the figures of *Practical Limits of Autonomous Test Repair*."""

TRIALS = Path(__file__).parent / "trials"
"""A synthetic score sheet for three invented agents, with its before and after files."""

LOOPS = Path(__file__).parent / "loops"
"""Real Playwright runs, laid out as a user's folder would be."""

HEALS = Path(__file__).parent / "heals"
"""Synthetic heal logs that give the two tables of Automation Sandbox's study of locator healing."""
