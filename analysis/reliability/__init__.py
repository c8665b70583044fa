"""How reliable a team's CI was in a period: red runs, the default branch, and broken, flaky and slower tests."""
