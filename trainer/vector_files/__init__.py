"""Sense vectors in the formats of other tools."""
