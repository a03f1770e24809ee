"""Fit the Word-in-Context classifier, on pairs of tagged uses or on WiC's own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from metasense.store.errors import ResourceError
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.heads import Classifier, WicHead
from metasense.store.pipeline.scorer import Scorer, Scores
from metasense.store.pipeline.wic import (
    FEATURE_COUNT,
    PAPER_FEATURES,
    vector_features,
    wic_features,
)
from metasense.store.senses.wordnet import WordNet
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.uses import Uses
from metasense.trainer.data.wic_data import read_pairs
from metasense.trainer.evaluation.predictions import Predictions
from metasense.trainer.readers.classifiers import fit_logistic
from metasense.trainer.recipe import CorpusSettings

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
        if (row := uses.gold[at]) >= len(inventory):
            continue  # A modern sense has no links by which to tell a near sense from a far one.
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
            meanings = inventory.meaning_rows[uses.gold[[first, second]]]
            differ = meanings[0] != meanings[1] and _clearly_differ(wordnet, *synsets)
            if apart and (same or differ):
                own[same].append((first, second, same))
        count = min(_PAIRS_OF_A_KIND_FOR_A_LEMMA, *map(len, own.values()))
        for same, pairs in own.items():
            drawn[same] += [pairs[at] for at in random.permutation(len(pairs))[:count]]
    return drawn[True] + drawn[False]


def check_pairs(data: TrainingData, held_back: Uses, settings: CorpusSettings) -> None:
    """Refuse a corpus that is too small for the classifier, before anything is trained on it."""
    if settings.wic_pairs != "wic" and not _draw_pairs(held_back, data.wordnet, 0):
        raise ResourceError(
            "The held-back documents show no word in two senses, so no WiC classifier can be "
            "fitted. Use a larger corpus; or, in a recipe, lower corpus.hold_back_every or set "
            'corpus.wic_pairs = "wic".'
        )


def pairs_of_uses(
    uses: Uses, wordnet: WordNet, lexicon: Lexicon, scorer: Scorer, seed: int
) -> Pairs:
    return _described(
        scorer, Predictions.of(uses, lexicon, scorer).scores, _draw_pairs(uses, wordnet, seed)
    )


def pairs_of_wic(folder: Path, split: str, encoder: CorpusEncoder, scorer: Scorer) -> Pairs:
    inventory, covered = scorer.space.inventory, scorer.space.covered
    pairs = read_pairs(folder, split)
    marked = [sentence for pair in pairs for sentence in (pair.first, pair.second)]
    texts, spans = [s.text for s in marked], [[(s.start, s.end)] for s in marked]
    contexts = encoder.sentences(texts, spans, f"Encoding WiC {split}")
    senses = ([r for r in inventory.senses(pair.lemma, pair.pos) if covered[r]] for pair in pairs)
    rows = [own for own in senses for _ in range(2)]
    candidates = Candidates.of(inventory, [s.text[s.start : s.end] for s in marked], rows)
    indexed = [(2 * at, 2 * at + 1, pair.same_sense) for at, pair in enumerate(pairs)]
    return _described(scorer, scorer(contexts, candidates), indexed)


def _described(scorer: Scorer, scores: Scores, pairs: Sequence[tuple[int, int, bool]]) -> Pairs:
    with_senses = np.zeros((len(pairs), FEATURE_COUNT), np.float32)
    without_senses = np.zeros((len(pairs), 2), np.float32)
    for at, (first, second, _) in enumerate(pairs):
        both = scorer.belief(scores, first), scorer.belief(scores, second)
        without_senses[at] = vector_features(*both)
        if len(both[0].rows):
            with_senses[at] = wic_features(*both, float(scorer.context_head.temperature))
    same = np.array([same for _, _, same in pairs], bool)
    return Pairs(with_senses, without_senses, np.asarray(with_senses.any(axis=1)), same)


def fit_wic_head(
    data: TrainingData,
    held_back: Uses,
    encoder: CorpusEncoder,
    scorer: Scorer,
    settings: CorpusSettings,
    seed: int,
) -> WicHead:
    if data.wic and settings.wic_pairs == "wic":
        pairs = pairs_of_wic(data.wic, "train", encoder, scorer)
    else:
        check_pairs(data, held_back, settings)
        pairs = pairs_of_uses(held_back, data.wordnet, encoder.lexicon, scorer, seed)
    features = pairs.with_senses[pairs.has_senses]
    if settings.wic_features == "paper":
        features[:, PAPER_FEATURES:] = 0
    plain = fit_logistic(features, pairs.same[pairs.has_senses])
    factor, shift = settings.wic_sharpness, 0.0
    if factor == "documents":
        running = held_back.where(~held_back.is_example)
        harder = pairs_of_uses(running, data.wordnet, encoder.lexicon, scorer, seed)
        factor, _ = _calibration(plain, harder)
    elif isinstance(factor, str):
        factor, shift = (
            _calibration(plain, pairs_of_wic(data.wic, "dev", encoder, scorer))
            if data.wic
            else (1.0, 0.0)
        )
    return WicHead(
        replace(plain, direct=factor * plain.direct, bias=factor * plain.bias + shift),
        fit_logistic(pairs.without_senses, pairs.same),
    )


def _calibration(head: Classifier, pairs: Pairs) -> tuple[float, float]:
    """The factor and the shift that suit the head's logit to these pairs."""
    known = pairs.has_senses
    fitted = fit_logistic(head.logits(pairs.with_senses[known]), pairs.same[known])
    return float(fitted.direct.item()), float(fitted.bias.item())


def wic_correct(head: WicHead, pairs: Pairs) -> np.ndarray:
    informed = head.with_senses.logits(pairs.with_senses)[:, 0]
    logits = np.where(
        pairs.has_senses, informed, head.without_senses.logits(pairs.without_senses)[:, 0]
    )
    return np.asarray((logits >= 0) == pairs.same)
