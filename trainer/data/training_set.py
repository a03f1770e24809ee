"""All that a reader is trained on, in shards that are encoded and cached together."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from math import ceil
from operator import attrgetter
from random import Random

from metasense.store.io.raganato import Document
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.encode import Contexts
from metasense.trainer.data.annotations import (
    is_development,
    labelled_sample,
    written_files,
    written_samples,
)
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.parsed_samples import parsed_sample
from metasense.trainer.data.parsing import Parser
from metasense.trainer.data.samples import (
    Origin,
    Sample,
    corpus_sample,
    example_samples,
    sentences_of,
    variant,
)
from metasense.trainer.data.translations import translated_samples
from metasense.trainer.data.uses import Use, Uses, example_uses, stable_hash
from metasense.trainer.data.wic_data import fingerprint, read_pairs

logger = logging.getLogger("metasense")
_CHARACTERS_IN_A_SHARD = 12_000
#: One sentence in so many is also given as a variant.
_VARIANT_EVERY = 2
#: One file of model-written texts in so many is held back, with all that it has of its words.
_WRITTEN_FILE_EVERY = {Origin.WRITTEN: 40, Origin.SHORT: 20}

Shard = list[Sample]


def sharded(samples: Iterable[Sample], random: Random) -> Iterator[Shard]:
    shard: Shard = []
    size, order = 0, list(samples)
    random.shuffle(order)
    for sample in order:
        shard.append(sample)
        if (size := size + len(sample.text)) >= _CHARACTERS_IN_A_SHARD:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


@dataclass(frozen=True)
class TrainingSet:
    """The shards are the same for every reader, so one's encodings serve to teach another."""

    shards: Mapping[Origin, Sequence[Shard]]
    #: Tagged samples that no part of a reader is trained on.
    held_back: Sequence[Shard]
    #: The model-labelled documents that are held back, from the sense space too.
    modern_development: Sequence[Shard] = ()

    def with_annotations(self, documents: Sequence[Document], lexicon: Lexicon) -> "TrainingSet":
        """Add our sentences, of the commonest words first, and these labelled documents."""
        added: dict[Origin, list[Shard]] = {origin: [] for origin in _WRITTEN_FILE_EVERY}
        unseen = list[Shard]()
        for origin, every in _WRITTEN_FILE_EVERY.items():
            for at, path in enumerate(written_files(origin)):
                shards = sharded(written_samples(path, origin, lexicon), Random(0))
                (unseen if at % every == every // 4 else added[origin]).extend(shards)
        training, development = (
            list(sharded((labelled_sample(one, lexicon) for one in some), Random(0)))
            for some in (filterfalse(is_development, documents), filter(is_development, documents))
        )
        translated = list(sharded(translated_samples(lexicon), Random(0)))
        added |= {Origin.LABELLED: training, Origin.TRANSLATED: translated}
        return TrainingSet({**self.shards, **added}, [*self.held_back, *unseen], development)

    def from_written(self, share: float) -> "TrainingSet":
        """Leave out the first of the written sentences, which are of the commonest words."""
        written = self.shards.get(Origin.WRITTEN, ())
        rest = written[ceil(share * len(written)) :]
        return replace(self, shards={**self.shards, Origin.WRITTEN: rest})

    def take(self, shares: Mapping[str, float]) -> list[Shard]:
        """Return the first so many of each origin's shards."""
        return [
            shard
            for origin, shards in self.shards.items()
            for shard in shards[: ceil(shares.get(origin, 0) * len(shards))]
        ]


def fold_of(shard: Shard, folds: int) -> int:
    return stable_hash(shard[0].text) % folds


def is_among(shard: Shard, shards: Iterable[Shard]) -> bool:
    """By identity, since comparing their samples is slow."""
    return any(shard is other for other in shards)


def tagged_uses(
    shards: Sequence[Shard], encoder: CorpusEncoder, label: str, *, unfit: bool = False
) -> Uses:
    """Encode the words that have a sense; or, with `unfit`, those that no sense fits."""
    senses = attrgetter("unfit" if unfit else "gold")

    def read(shard: Shard) -> Uses:
        tagged = [(sample, list(filter(senses, sample.labels))) for sample in shard]
        items = [
            Use(
                sample.text[word.start : word.end],
                senses(word),
                stable_hash(sample.text),
                sample.origin.is_example,
            )
            for sample, words in tagged
            for word in words
        ]
        texts = (
            (encoder.lexicon.read(sample.text), [(word.start, word.end) for word in words])
            for sample, words in tagged
        )
        return Uses(items, encoder.texts(texts))

    parts = list(encoder.cache.map(read, shards or [[]], label))
    return Uses(
        [use for part in parts for use in part.items],
        Contexts.join([part.contexts for part in parts]),
    )


def rare_uses(data: TrainingData, encoder: CorpusEncoder) -> Uses:
    """WordNet's examples in WiC dev: no vector has seen them, and any sense is as likely."""
    pairs = read_pairs(data.wic, "dev") if data.wic else []
    wanted = {fingerprint(use.text) for pair in pairs for use in (pair.first, pair.second)}
    unseen = [
        replace(synset, examples=tuple(e for e in synset.examples if fingerprint(e) in wanted))
        for synset in data.wordnet.synsets
    ]
    return example_uses(replace(data.wordnet, synsets=unseen), encoder, ())


def make_training_set(
    data: TrainingData,
    lexicon: Lexicon,
    hold_back_every: int,
    *,
    examples: bool,
    modern: Sequence[Document] = (),
    parser: Parser | None = None,
    glosses: Iterable[Sample] = (),
) -> TrainingSet:
    logger.info("Preparing the samples")
    samples = [corpus_sample(document, at, lexicon) for at, document in enumerate(data.documents)]
    if examples:
        samples += example_samples(data.wordnet, lexicon, data.held_out)

    def is_held_back(sample: Sample) -> bool:
        last = sample.group % hold_back_every == hold_back_every - 1
        return last and sample.origin is not Origin.VERBS_ONLY

    held_back = list(filter(is_held_back, samples))
    samples = [sample for sample in samples if not is_held_back(sample)] + list(glosses)
    if parser:
        parsed = zip(modern, parser.parse_all(modern), strict=True)
        samples += [parsed_sample(document, parses, lexicon) for document, parses in parsed]
    random = Random(0)
    whole = (sample for sample in samples if sample.origin in (Origin.CORPUS, Origin.MODERN))
    sentences = [sentence for sample in whole for sentence in sentences_of(sample)]
    variants = (variant(sentence, random) for sentence in sentences[::_VARIANT_EVERY])
    samples += [sample for sample in variants if sample.labels]
    return TrainingSet(
        {
            origin: list(sharded((one for one in samples if one.origin is origin), Random(0)))
            for origin in Origin
        },
        list(sharded(held_back, random)),
    )
