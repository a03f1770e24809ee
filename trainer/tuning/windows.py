"""Cut samples into the windows that the tuning loop takes, with arrays of what to learn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from metasense.store.arrays import unit
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Prose
from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.encode import Passage
from metasense.store.pipeline.heads import COLUMN
from metasense.store.pipeline.reader import Reader
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.samples import Label, Sample
from metasense.trainer.data.training_set import Shard, fold_of, is_among
from metasense.trainer.recipe import TuningSettings

NO_CLASS = -100


@dataclass(frozen=True, slots=True)
class TrainingWindow:
    """One window. The arrays after `ids` have a row for each of its labelled words."""

    ids: np.ndarray
    word_ranges: np.ndarray
    sentence_ranges: np.ndarray
    teacher_queries: np.ndarray
    classes: np.ndarray
    #: Of the gold senses' loss; 0 for a word that has none.
    weights: np.ndarray
    candidates: Candidates
    #: For each candidate, whether it is a gold sense.
    right: np.ndarray
    is_example: bool
    #: It is trained against the sense vectors that were fitted without this fold.
    fold: int
    #: The encoder's, where none of its layers is tuned.
    states: np.ndarray | None = None


@dataclass(frozen=True)
class Teacher:
    reader: Reader
    encoder: CorpusEncoder
    #: All that it is asked about. None: every shard.
    shards: Sequence[Shard] | None = None

    def teaches(self, shard: Shard) -> bool:
        return self.shards is None or is_among(shard, self.shards)

    def queries(self, shard: Shard) -> np.ndarray:
        read, samples = self.encoder.lexicon.read, (one.original or one for one in shard)
        contexts = self.encoder.texts((read(sample.text), spans_of(sample)) for sample in samples)
        return self.reader.context_head.queries(contexts)


def spans_of(sample: Sample) -> list[tuple[int, int]]:
    return [(label.start, label.end) for label in sample.labels]


def _candidate_rows(label: Label, form: str, lexicon: Lexicon) -> Sequence[int]:
    """A tagged word's are those of its part of speech; any other word's are all that it has."""
    if label.candidates:
        return label.candidates
    inventory, rows = lexicon.inventory, lexicon.candidates(form)
    if not label.gold:
        return rows
    lemma, pos = inventory.lemmas[label.gold[0]], inventory.parts_of_speech[label.gold[0]]
    others = (row for row in rows if inventory.parts_of_speech[row] == pos)
    return list(dict.fromkeys([*inventory.senses(lemma, pos), *others]))


def _sample_windows(
    sample: Sample,
    prose: Prose,
    passage: Passage,
    states: Iterator[np.ndarray | None],
    queries: np.ndarray,
    lexicon: Lexicon,
    sense_weights: np.ndarray,
    fold: int,
) -> Iterator[TrainingWindow]:
    is_example = sample.origin.is_example
    for at, (window, own_states) in enumerate(zip(passage.windows, states, strict=False)):
        here, word_ranges, sentence_ranges = passage.ranges_in(at)
        labels = [sample.labels[index] for index in here.tolist()]
        if not any(label.word_class for label in labels):
            continue
        forms = [prose.spelling(label.start, label.end) for label in labels]
        rows = [_candidate_rows(*pair, lexicon) for pair in zip(labels, forms, strict=True)]
        right = [row in label.gold for label, own in zip(labels, rows, strict=True) for row in own]
        weights = [
            (1.0 if is_example else sense_weights[label.gold[0]]) if label.gold else 0.0
            for label in labels
        ]
        yield TrainingWindow(
            passage.ids(window),
            word_ranges,
            sentence_ranges,
            queries[here],
            np.array([COLUMN[one.word_class] if one.word_class else NO_CLASS for one in labels]),
            np.array(weights, np.float32),
            Candidates.of(lexicon.inventory, forms, rows),
            np.array(right, bool),
            is_example,
            fold,
            own_states,
        )


def make_windows(
    shards: Sequence[Shard],
    student: CorpusEncoder,
    teachers: Sequence[Teacher],
    settings: TuningSettings,
    folds: int = 1,
) -> list[TrainingWindow]:
    """A use weighs its sense's count to a negative power, so that common senses do not rule."""
    corpus = (one for shard in shards for one in shard if not one.origin.is_example)
    shown = [label.gold[0] for sample in corpus for label in sample.labels if label.gold]
    counts = np.bincount(shown, minlength=len(student.lexicon.inventory))
    sense_weights = np.maximum(counts, 1.0) ** -settings.rare_sense_power

    def of_shard(shard: Shard) -> list[TrainingWindow]:
        asked = [teacher.queries(shard) for teacher in teachers if teacher.teaches(shard)]
        queries = unit(np.sum(asked, axis=0))
        edges = np.cumsum([len(sample.labels) for sample in shard])[:-1]
        lexicon = student.lexicon
        proses = [lexicon.read(sample.text) for sample in shard]
        passages = list(map(student.passage, proses, map(spans_of, shard)))
        windows = [passage.ids(window) for passage in passages for window in passage.windows]
        states = repeat(None) if settings.top_layers else iter(student.cache.encode(windows))
        parts = zip(
            shard, proses, passages, np.split(queries.astype(np.float16), edges), strict=True
        )
        return [
            window
            for sample, prose, passage, own in parts
            for window in _sample_windows(
                sample, prose, passage, states, own, lexicon, sense_weights, fold_of(shard, folds)
            )
        ]

    return [
        one for some in student.cache.map(of_shard, shards, "Asking the teachers") for one in some
    ]
