"""Measure a store as its users meet it. Nothing here needs torch."""
