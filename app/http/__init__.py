"""The HTTP service. Routes translate; `Model` thinks."""
