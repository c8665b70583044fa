"""The rules that stop a repair loop, applied to the present or replayed on the past."""
