"""Answers questions, with no server. Everything else reaches it through `model.Model`."""
