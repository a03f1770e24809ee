"""Other languages' words for WordNet's synsets, from the Open Multilingual Wordnet."""
