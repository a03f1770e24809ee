"""From hidden states to probabilities: context vectors, heads and the posterior."""
