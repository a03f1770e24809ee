"""The sense space and a reader of it, with a row for each sense of another language."""

from dataclasses import dataclass, replace

import numpy as np

from metasense.store.arrays import unit
from metasense.store.format.reader import Reader
from metasense.store.languages.lexicon import ForeignInventory
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors

#: How far English frequencies hold in another language; chosen on Italian.
_PRIOR_WEIGHT = 0.25
#: No corpus has counted these phrases, so each is taken to be as often meant as not.
_PHRASE_LOG_ODDS = 0.0
#: Chosen on Italian and on MCL-WiC's development sets.
_SENTENCE_WEIGHT, _SENTENCE_AS_WORD, _WIC_SHARPNESS = 2.0, 0.3, 2.0
#: Above those for English, since here any word may be taken for one. Chosen on MCL-WiC's too.
_LIKELY_FUNCTION_WORD, _SURE_FUNCTION_WORD = 0.8, 0.98


@dataclass(frozen=True)
class _SynsetMeans(SenseVectors):
    """Row r is the mean of `counts[r]` English rows from `firsts[r]` on, made when it is asked."""

    firsts: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        counts = self.counts[rows]
        starts = np.cumsum(counts) - counts
        members = np.repeat(self.firsts[rows] - starts, counts) + np.arange(counts.sum())
        vectors = super().__getitem__(members)
        return unit(np.add.reduceat(vectors, starts)) if len(counts) else vectors


def for_translation(reader: Reader) -> Reader:
    """The heads learned to lean on an English word's own vector, which says less in translation."""
    head, wic = reader.context_head, reader.wic_head.without_senses
    of_word, of_sentence = np.split(head.projection, 2)
    of_sentence = _SENTENCE_WEIGHT * of_sentence + _SENTENCE_AS_WORD * of_word
    wic = replace(wic, direct=_WIC_SHARPNESS * wic.direct, bias=_WIC_SHARPNESS * wic.bias)
    return replace(
        reader,
        class_head=replace(
            reader.class_head,
            likely_function_word=_LIKELY_FUNCTION_WORD,
            sure_function_word=_SURE_FUNCTION_WORD,
        ),
        context_head=replace(head, projection=np.concatenate([of_word, of_sentence])),
        wic_head=replace(reader.wic_head, without_senses=wic),
    )


def in_language(
    inventory: ForeignInventory, space: SenseSpace, reader: Reader
) -> tuple[SenseSpace, Reader]:
    # A synset's senses stand together.
    heads = np.array([rows[0] for rows in space.inventory.synset_to_rows.values()])
    synsets = np.searchsorted(heads, inventory.english_rows, side="right") - 1
    firsts, counts = heads[synsets], np.diff(heads, append=len(space.inventory))[synsets]
    vectors = _SynsetMeans(space.vectors.values, space.vectors.levels, firsts, counts)
    covered = np.packbits(space.covered[firsts])
    sources = {name: replace(record, coverage=covered) for name, record in space.sources.items()}
    head = reader.context_head
    prior = _PRIOR_WEIGHT * np.maximum.reduceat(head.prior, heads)[synsets]
    log_odds = np.full(len(inventory), _PHRASE_LOG_ODDS, np.float32)
    return SenseSpace(space.id, inventory, vectors, sources, space.about, {}), replace(
        reader,
        # Short texts were measured in English words, with English frequencies to fall back on.
        context_head=replace(head, prior=prior, short_text_factors=head.short_text_factors[:0]),
        phrase_head=replace(reader.phrase_head, log_odds=log_odds),
    )
