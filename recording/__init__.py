"""Runs tests or watches a pipeline, and keeps each attempt with the sources as they ran."""
