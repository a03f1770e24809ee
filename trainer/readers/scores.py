"""The development scores that a reader records: its own, with the vectors that are shipped."""

from pathlib import Path

from metasense.store.pipeline.reader import Reader
from metasense.store.senses.space import SenseSpace
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.uses import corpus_uses
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.predictions import Predictions
from metasense.trainer.readers.wic_head import pairs_of_wic, wic_correct


def development_scores(
    space: SenseSpace, reader: Reader, data: TrainingData, encoder: CorpusEncoder, name: str | None
) -> dict[str, float | None]:
    """Held-back documents are not among them, since the shipped vectors have seen those."""
    scorer, scores = reader.scorer(space), {}
    if name:
        uses = corpus_uses(data.development, encoder, "Encoding the development set")
        scores[Path(name).name] = percent(Predictions.of(uses, encoder.lexicon, scorer).correct)
    if data.wic:
        pairs = pairs_of_wic(data.wic, "dev", encoder, scorer)
        scores["WiC dev"] = percent(wic_correct(reader.wic_head, pairs))
    return scores
