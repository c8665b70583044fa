"""Presents what the analyses found. No metric is computed here."""
