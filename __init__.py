"""Did the tests really get fixed? Strict convergence for agents that write and repair tests."""
