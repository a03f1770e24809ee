"""The senses: their inventory, WordNet, the lexicon, their vectors and the index."""
