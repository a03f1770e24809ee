"""Fit the Word-in-Context classifier, on pairs of tagged uses or on WiC's own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from metasense.store import scoring
from metasense.store.contexts import Contexts
from metasense.store.heads import ContextHead, WicHead, softmax
from metasense.store.scoring import Candidates
from metasense.store.vectors import SenseVectors
from metasense.store.wic_features import (
    FEATURE_COUNT,
    PAPER_FEATURES,
    Belief,
    context_features,
    wic_features,
)
from metasense.store.wordnet import WordNet
from metasense.trainer.classifiers import fit_logistic
from metasense.trainer.preparation import Prepared
from metasense.trainer.uses import Uses
from metasense.trainer.wic_data import read_pairs

#: A frequent word must not supply most of the pairs.
_PAIRS_OF_A_KIND_FOR_A_LEMMA = 8
_USES_OF_A_LEMMA = 40


@dataclass(frozen=True)
class Pairs:
    """`with_senses` is zero where `has_senses` is false."""

    with_senses: np.ndarray
    without_senses: np.ndarray
    has_senses: np.ndarray
    same: np.ndarray


def _clearly_differ(wordnet: WordNet, first: int, second: int) -> bool:
    """As in WiC, senses of one supersense or one link apart are too close to call different."""
    one, other = wordnet.synsets[first], wordnet.synsets[second]
    linked = any(target == second for _, target in one.links)
    modifiers = one.id[-1] not in "nv"
    return not linked and (modifiers or one.lexicographer_file != other.lexicographer_file)


def _draw_pairs(uses: Uses, wordnet: WordNet, seed: int) -> list[tuple[int, int, bool]]:
    """As many of the same sense as of different senses, from different groups."""
    inventory, random = wordnet.inventory, np.random.default_rng(seed)
    by_word = defaultdict(list)
    for at in random.permutation(len(uses)).tolist():
        row = uses.gold[at]
        word = inventory.lemmas[row], inventory.parts_of_speech[row]
        if len(inventory.senses(*word)) > 1:
            by_word[word, uses.items[at].is_example].append(at)
    drawn: dict[bool, list[tuple[int, int, bool]]] = {True: [], False: []}
    for members in by_word.values():
        own: dict[bool, list[tuple[int, int, bool]]] = {True: [], False: []}
        for first, second in combinations(islice(members, _USES_OF_A_LEMMA), 2):
            synsets = [wordnet.synset_of_row[uses.gold[at]] for at in (first, second)]
            same = synsets[0] == synsets[1]
            apart = uses.items[first].group != uses.items[second].group
            if apart and (same or _clearly_differ(wordnet, *synsets)):
                own[same].append((first, second, same))
        count = min(_PAIRS_OF_A_KIND_FOR_A_LEMMA, *map(len, own.values()))
        for same, pairs in own.items():
            drawn[same] += [pairs[at] for at in random.permutation(len(pairs))[:count]]
    return drawn[True] + drawn[False]


@dataclass(frozen=True)
class PairMaker:
    prepared: Prepared
    vectors: SenseVectors
    head: ContextHead

    def from_uses(self, uses: Uses, seed: int) -> Pairs:
        candidates, _ = uses.candidates(self.prepared.lexicon, pooled=False)
        pairs = _draw_pairs(uses, self.prepared.materials.wordnet, seed)
        return self._describe(uses.contexts, candidates, pairs)

    def from_wic(self, folder: Path, split: str) -> Pairs:
        prepared, inventory = self.prepared, self.prepared.lexicon.inventory
        pairs = read_pairs(folder, split)
        uses = [use for pair in pairs for use in (pair.first, pair.second)]
        texts, spans = [use.text for use in uses], [[(use.start, use.end)] for use in uses]
        contexts = prepared.reader.sentences(texts, spans, f"Encoding WiC {split}")
        rows = [inventory.senses(pair.lemma, pair.pos) for pair in pairs for _ in range(2)]
        candidates = Candidates.of(inventory, [use.text[use.start : use.end] for use in uses], rows)
        indexed = [(2 * at, 2 * at + 1, pair.same_sense) for at, pair in enumerate(pairs)]
        return self._describe(prepared.standardiser(contexts), candidates, indexed)

    def _describe(
        self, contexts: Contexts, candidates: Candidates, pairs: Sequence[tuple[int, int, bool]]
    ) -> Pairs:
        queries = self.head.queries(contexts)
        logits = scoring.logits(
            self.head, scoring.cosines(self.vectors, queries, candidates), candidates
        )

        def belief(use: int) -> Belief:
            own = candidates.entries(use)
            rows, word = candidates.rows[own], contexts.word[use].astype(np.float32)
            shares = softmax(logits[own]) if len(rows) else logits[own]
            return Belief(word, queries[use], rows, self.vectors[rows], shares)

        with_senses = np.zeros((len(pairs), FEATURE_COUNT), np.float32)
        without_senses = np.zeros((len(pairs), 2), np.float32)
        for at, (first, second, _) in enumerate(pairs):
            both = belief(first), belief(second)
            without_senses[at] = context_features(*both)
            if len(both[0].rows):
                with_senses[at] = wic_features(*both, float(self.head.temperature))
        same = np.array([same for _, _, same in pairs], bool)
        return Pairs(with_senses, without_senses, np.asarray(with_senses.any(axis=1)), same)


def fit_wic_head(pairs: Pairs, *, paper_features_only: bool) -> WicHead:
    features = pairs.with_senses[pairs.has_senses]
    if paper_features_only:
        features[:, PAPER_FEATURES:] = 0
    return WicHead(
        fit_logistic(features, pairs.same[pairs.has_senses]),
        fit_logistic(pairs.without_senses, pairs.same),
    )


def sharpened(head: WicHead, factor: float) -> WicHead:
    """The same verdicts, with probabilities further from a half if `factor` is above 1."""
    plain = head.with_senses
    return replace(
        head, with_senses=replace(plain, direct=factor * plain.direct, bias=factor * plain.bias)
    )


def correct(head: WicHead, pairs: Pairs) -> np.ndarray:
    informed = head.with_senses.logits(pairs.with_senses)[:, 0]
    logits = np.where(
        pairs.has_senses, informed, head.without_senses.logits(pairs.without_senses)[:, 0]
    )
    return np.asarray((logits >= 0) == pairs.same)
