"""The HTTP service. Its routes check a request and hand it to the engine."""
