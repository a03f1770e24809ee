"""Kinds of source. A recipe's `kind` names a module here.

Each module has `build(inputs, settings, totals) -> Source`, and says in `READS` what that needs.
"""
