"""The senses: their inventory, WordNet, their vectors and the index."""
