"""From a text and its targets to words with senses."""
