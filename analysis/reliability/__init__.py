"""How reliable CI was in a week: red runs, the default branch, and broken, flaky and slower tests."""
