"""Corpora, their tagged uses, and the cache of what an encoder made of them."""
