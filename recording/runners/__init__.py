"""One module for each runner."""
