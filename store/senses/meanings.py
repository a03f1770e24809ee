"""Meanings: the groups of a word's senses that a learner's dictionary would give as one."""

from functools import cache

from metasense.store.senses.bundled import table_rows


@cache
def meaning_by_key() -> dict[str, str]:
    """Map each sense that is not the first of its group to the key of that first sense."""
    rows = table_rows("meanings.tsv")
    return {key: meaning for meaning, others in rows if others for key in others.split()}


def meaning_of(key: str) -> str:
    return meaning_by_key().get(key, key)
