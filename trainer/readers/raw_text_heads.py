"""Learn what raw text does not say: word classes, and which words are used as one lemma."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.lang.lexicon import Phrase
from metasense.store.pipeline.batch import Batch, Segment
from metasense.store.pipeline.heads import (
    COLUMN,
    PhraseHead,
    WordClass,
    WordClassHead,
    constant_classifier,
)
from metasense.store.pipeline.look_up import look_up
from metasense.store.pipeline.phrase_features import have_particles, phrase_features
from metasense.store.pipeline.request import Question
from metasense.store.pipeline.score import classify, with_split_phrases
from metasense.store.pipeline.scorer import Scorer
from metasense.store.pipeline.spelling_features import spelling_features
from metasense.store.senses.inventory import Inventory
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.samples import Origin, Sample, with_function_words
from metasense.trainer.data.training_set import Shard, is_among
from metasense.trainer.readers.classifiers import fit_network

# These were chosen on the development sets of SemEval-2007 and of the English Web Treebank.
_CLASS_THRESHOLDS = {
    "sure_function_word": 0.95,
    "likely_function_word": 0.65,
    "sure_name": 0.97,
    "sure_opening_name": 0.55,
    "sense_evidence": 0.5,
}
_BARE_CAPITAL_ODDS = 5.0
_PHRASE_THRESHOLDS = {"sure": 0.7, "sure_particle": 0.5, "sure_idiom": 0.1, "sure_noun": 0.4}


def fit_class_head(
    shards: Sequence[Shard], encoder: CorpusEncoder, seed: int, *, with_spelling: bool = True
) -> WordClassHead:
    form = encoder.lexicon.form
    if not with_spelling:
        # English ones are known from a list. Another language's must be told by their vectors.
        shards = [[with_function_words(one, encoder.lexicon) for one in shard] for shard in shards]

    def read(shard: Shard) -> np.ndarray:
        texts = [
            (encoder.lexicon.read(one.text), [(w.start, w.end) for w in one.labels if w.word_class])
            for one in shard
        ]
        spelled = [
            spelling_features(prose, spans, [form(prose.spelling(*span)) for span in spans])
            for prose, spans in texts
        ]
        return np.hstack([encoder.texts(texts).word, np.concatenate(spelled)], dtype=np.float16)

    features = np.concatenate(list(encoder.cache.map(read, shards, "Reading word classes")))
    labels = (label for shard in shards for sample in shard for label in sample.labels)
    classes = np.array([COLUMN[label.word_class] for label in labels if label.word_class])
    features = features if with_spelling else features[:, : encoder.cache.encoder.width]
    classifier = fit_network(features, classes, len(COLUMN), 128, seed)
    odds = _BARE_CAPITAL_ODDS if with_spelling else 1.0
    return WordClassHead(
        classifier, tuple(WordClass), 1e-6, **_CLASS_THRESHOLDS, bare_capital_odds=odds
    )


def _is_joined(phrase: Phrase, sample: Sample, has_particle: bool) -> bool | None:
    """Return None where the sample does not say, as SemCor does not of a split verb."""
    if sample.origin is Origin.WRITTEN:
        meant = sample.labels[0]
        return meant.gold[0] in phrase.rows if phrase.spans[0][0] == meant.start else None
    marked = (phrase.spans[0][0], phrase.spans[-1][1]) in sample.joined
    if sample.origin is Origin.MODERN:
        # To a parser, the "back" of "come back" is an adverb, which does not say either way.
        known = has_particle and (marked or len(phrase.spans) > 1)
        return marked if known else None
    return marked if sample.origin is Origin.CORPUS and len(phrase.spans) == 1 else None


@dataclass(frozen=True)
class _LookedUp:
    sample: Sample
    segment: Segment
    joined: list[bool | None]

    def counts(self, inventory: Inventory) -> Counter[tuple[str, bool | None]]:
        if self.sample.origin is Origin.WRITTEN:  # These show rare senses as often as common ones.
            return Counter()
        pairs = zip(self.segment.phrases, self.joined, strict=True)
        return Counter(
            (inventory.lemmas[p.rows[0]], is_one) for p, is_one in pairs if len(p.spans) == 1
        )


def _log_odds(
    counts: Counter[tuple[str, bool | None]], lemma: str, own: Counter[tuple[str, bool | None]]
) -> float:
    joined, apart = (counts[lemma, is_one] - own[lemma, is_one] for is_one in (True, False))
    return float(np.log((joined + 0.5) / (apart + 0.5)))


def fit_phrase_head(
    shards: Sequence[Shard],
    counted: Sequence[Shard],
    encoder: CorpusEncoder,
    scorer: Scorer,
    class_head: WordClassHead,
    seed: int,
) -> PhraseHead:
    """`counted` holds `shards`. Its others are not encoded, and only say how often words join."""
    lexicon, inventory = encoder.lexicon, encoder.lexicon.inventory

    def looked_up(sample: Sample) -> _LookedUp:
        segment = look_up(lexicon.read(sample.text), lexicon, Question())
        pairs = zip(segment.phrases, have_particles(Batch([segment], lexicon)), strict=True)
        return _LookedUp(sample, segment, [_is_joined(p, sample, is_verb) for p, is_verb in pairs])

    origins = Origin.CORPUS, Origin.MODERN, Origin.WRITTEN
    useful = (shard for shard in counted if shard[0].origin in origins)
    counts: Counter[tuple[str, bool | None]] = Counter()
    encoded = []
    for shard in useful:
        own = list(map(looked_up, shard))
        for one in own:
            counts.update(one.counts(inventory))
        if is_among(shard, shards):
            encoded.append(own)

    def read(shard: list[_LookedUp]) -> list[tuple[np.ndarray, bool]]:
        """Make the phrases' features by the stages that will serve them."""
        if not (batch := Batch([one.segment for one in shard], lexicon)).phrases:
            return []
        texts = ((s.prose, [mention.spans[0] for mention in s.mentions]) for s in batch.segments)
        contexts = with_split_phrases(batch, encoder.texts(texts))
        classes = classify(batch, contexts.word, class_head).probabilities
        # A document's own counts are left out, as they will be for every text that is served.
        odds = [
            _log_odds(counts, inventory.lemmas[phrase.rows[0]], own)
            for one, own in ((one, one.counts(inventory)) for one in shard)
            for phrase in one.segment.phrases
        ]
        matches = scorer.match(contexts, batch.candidates, classes)
        features = phrase_features(batch, matches, classes, np.array(odds))
        pairs = zip(features, (is_one for one in shard for is_one in one.joined), strict=True)
        return [(row, is_one) for row, is_one in pairs if is_one is not None]

    rows = [row for some in encoder.cache.map(read, encoded, "Reading phrases") for row in some]
    log_odds = np.array(
        [_log_odds(counts, lemma, Counter()) for lemma in inventory.lemmas], np.float32
    )
    if not rows:
        return PhraseHead(constant_classifier(0, 0), log_odds, **_PHRASE_THRESHOLDS)
    features, joined = map(np.array, zip(*rows, strict=True))
    return PhraseHead(fit_network(features, joined, 2, 32, seed), log_odds, **_PHRASE_THRESHOLDS)
