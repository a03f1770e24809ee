"""A field's own senses, placed in a trained space."""
