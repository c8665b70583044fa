"""Records, the store and its migrations, settings and errors. Imports no other layer."""
