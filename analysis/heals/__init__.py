"""What heal logs say: the names that changed, and the figures that the reports show."""
