"""Markup, and each language's rules and lexicon."""
