"""Tune an encoder's top layers towards fixed sense vectors, with other readers as teachers."""
