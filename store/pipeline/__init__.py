"""The five stages from texts to senses, with the heads and the posterior that they use."""
