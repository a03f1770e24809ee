"""Kinds of source. A recipe's `kind` names a module here.

Each module has `build(materials, settings, evidence) -> Source`, and sets `FROM_CORPUS` if it
reads `evidence`: such a source is rebuilt for each fold, without that fold's uses.
"""
