"""Serving: an engine that needs no server, thin routes over it, and the command line."""
