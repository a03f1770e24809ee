"""Fit what stands between an encoder and a sense space."""
