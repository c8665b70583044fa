"""The methods that `api.Store` inherits, by subject. Each imports what is slow to load when it runs."""
