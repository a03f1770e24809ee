"""Word pieces in, hidden states out."""
