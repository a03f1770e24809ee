"""Answers questions, with no server. `Engine` does the work, and `Model` is its public face."""
