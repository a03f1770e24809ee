"""From text as it is sent to sentences, words and windows, with their offsets."""
