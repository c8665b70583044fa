"""One ISO week set against those before it. Each figure is a view, read with the week as its period."""
