"""Read another language in the one sense space, where its words stand for whole synsets."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from metasense.store.arrays import unit
from metasense.store.pipeline.heads import WordClass
from metasense.store.pipeline.reader import Reader
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors


@dataclass(frozen=True)
class _SynsetMeans(SenseVectors):
    """Row r is the mean of the `counts[r]` rows from `firsts[r]` on, made when it is asked for."""

    firsts: np.ndarray
    counts: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        counts = self.counts[rows]
        starts = np.cumsum(counts) - counts
        members = np.repeat(self.firsts[rows] - starts, counts) + np.arange(counts.sum())
        vectors = super().__getitem__(members)
        return unit(np.add.reduceat(vectors, starts)) if len(counts) else vectors


def for_translation(reader: Reader) -> Reader:
    """Apply the settings that the reader keeps for other languages."""
    head, wic, settings = reader.context_head, reader.wic_head.without_senses, reader.translation
    sharpness, shift = settings.wic_sharpness, settings.wic_shift
    wic = replace(wic, direct=sharpness * wic.direct, bias=sharpness * wic.bias + shift)
    classes, cues = reader.class_head, np.zeros_like(head.cue_weights)
    bias = classes.classifier.bias + np.log(settings.name_odds, dtype=np.float32) * np.array(
        [one is WordClass.NAME for one in classes.classes]
    )
    head = replace(head, temperature=settings.context_weight * head.temperature, cue_weights=cues)
    return replace(
        reader,
        class_head=replace(
            classes,
            classifier=replace(classes.classifier, bias=bias),
            likely_function_word=settings.likely_function_word,
            sure_function_word=settings.sure_function_word,
        ),
        context_head=head,
        wic_head=replace(reader.wic_head, without_senses=wic),
    )


def by_synset(space: SenseSpace, reader: Reader) -> tuple[SenseSpace, Reader]:
    """Return views in which each sense has the vector and the prior of its whole synset."""
    # A synset's senses stand together.
    heads = np.array([rows[0] for rows in space.inventory.synset_to_rows.values()])
    counts, head = np.diff(heads, append=len(space.inventory)), reader.context_head
    values, levels = space.vectors.values, space.vectors.levels
    vectors = _SynsetMeans(values, levels, heads.repeat(counts), counts.repeat(counts))
    prior = reader.translation.prior_weight * np.maximum.reduceat(head.prior, heads).repeat(counts)
    # No corpus has counted another language's phrases, so each is as likely meant as not.
    log_odds = np.zeros_like(reader.phrase_head.log_odds)
    return replace(space, vectors=vectors, taught={}), replace(
        reader,
        # Short texts were measured in English words, with English frequencies to fall back on.
        context_head=replace(head, prior=prior, short_text_factors=head.short_text_factors[:0]),
        phrase_head=replace(reader.phrase_head, log_odds=log_odds),
    )


def synset_meanings(rows: list[int], english: Inventory) -> list[int]:
    """Group one word's synsets: two are one meaning where an English word groups them.

    Each synset is given by a row, and gets the earliest row of its group.
    """
    members = {row: english.synset_to_rows[english.synsets[row]] for row in rows}
    meanings = {row: set(english.meaning_rows[own].tolist()) for row, own in members.items()}
    group = {row: row for row in rows}
    for one, other in combinations(rows, 2):
        if not meanings[one].isdisjoint(meanings[other]):
            kept, dropped = sorted((group[one], group[other]))
            group = {row: kept if first == dropped else first for row, first in group.items()}
    return [group[row] for row in rows]
