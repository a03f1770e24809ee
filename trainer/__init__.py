"""Offline work: corpora, sources, merging methods and evaluation."""
