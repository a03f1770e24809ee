"""Sets of sense embeddings to merge. Each kind is a module of `kinds`."""
