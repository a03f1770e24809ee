"""All that a reader is trained on, in shards that are encoded and cached together."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from math import ceil
from operator import attrgetter
from random import Random

from metasense.store.io.raganato import Document
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.encode import Contexts
from metasense.store.pipeline.heads import WordClass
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
    clause_opening_with,
    corpus_sample,
    example_samples,
    excerpt,
    renamed,
    sentences_of,
    variant,
)
from metasense.trainer.data.uses import Use, Uses, example_uses, stable_hash
from metasense.trainer.data.wic_data import fingerprint, read_pairs

logger = logging.getLogger("metasense")
_CHARACTERS_IN_A_SHARD = 12_000
#: One sentence in so many is also given as a variant.
_VARIANT_EVERY = 2
#: One file of written sentences in so many is held back, with all that it has of its words.
_WRITTEN_FILE_EVERY = 40
_LETTERS_IN_A_BRAND = range(4, 9)
_LONGEST_RENAMED = 130

Shard = list[Sample]


def _sharded(samples: Iterable[Sample], random: Random) -> Iterator[Shard]:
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
        """Add our written sentences, commonest words first, and these labelled documents."""
        written, unseen = list[Shard](), list[Shard]()
        for at, path in enumerate(written_files()):
            is_held_back = at % _WRITTEN_FILE_EVERY == _WRITTEN_FILE_EVERY // 4
            shards = _sharded(written_samples(path, lexicon), Random(0))
            (unseen if is_held_back else written).extend(shards)
        training, development = (
            list(_sharded((labelled_sample(one, lexicon) for one in some), Random(0)))
            for some in (filterfalse(is_development, documents), filter(is_development, documents))
        )
        added = {Origin.WRITTEN: written, Origin.LABELLED: training}
        return TrainingSet({**self.shards, **added}, [*self.held_back, *unseen], development)

    def take(self, shares: Mapping[str, float]) -> list[Shard]:
        """Return the first so many of each origin's shards."""
        return [
            shard
            for origin, shards in self.shards.items()
            for shard in shards[: ceil(shares.get(origin, 0) * len(shards))]
        ]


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


def unfit_shards(training_set: TrainingSet) -> list[Shard]:
    """Return the labelled sentences that hold a word which no sense fits."""
    samples = (one for shard in training_set.take({Origin.LABELLED: 1}) for one in shard)
    useful = (one for one in samples if any(label.unfit for label in one.labels))
    sentences = (sentence for sample in useful for sentence in sentences_of(sample))
    unfit = (one for one in sentences if any(label.unfit for label in one.labels))
    return list(_sharded(unfit, Random(0)))


def fragments(shards: Sequence[Shard], words: int, most: int) -> list[Shard]:
    """Runs of so many words from the shards' documents. As queries do, each begins and ends with
    a content word, and is in lower case."""
    found = []
    for sample in (one for shard in shards for one in shard if one.origin is Origin.CORPUS):
        tagged = [label for label in sample.labels if label.gold]
        ends = {label.end for label in tagged}
        pattern = re.compile(rf"[a-z]+(?: [a-z]+){{{words - 1}}}\b")
        runs = (pattern.match(sample.text, label.start) for label in tagged)
        parts = (excerpt(sample, *run.span()) for run in runs if run and run.end() in ends)
        found += [part for part in parts if any(label.gold for label in part.labels)]
    return list(_sharded(found[:: 1 + len(found) // most], Random(0)))


def brand_names(training_set: TrainingSet, lexicon: Lexicon, count: int) -> list[Shard]:
    """Sentences whose name is made a common noun, as so many products' and firms' are.

    A capital says nothing of the first word, so as many more open with such a name or with a noun.
    """
    inventory, random = lexicon.inventory, Random(0)
    samples = [one for shard in training_set.take({"modern": 1, "corpus": 1}) for one in shard]
    labels = (label for sample in samples for label in sample.labels)
    used = {inventory.lemmas[w.gold[0]] for w in labels if w.gold and w.word_class == "noun"}
    nouns = sorted(noun for noun in used if noun.isalpha() and len(noun) in _LETTERS_IN_A_BRAND)
    sentences = [one for sample in samples if nouns for one in sentences_of(sample)]

    def some(candidates: Iterable[Sample | None], most: int) -> list[Sample]:
        short = [one for one in candidates if one and len(one.text) < _LONGEST_RENAMED]
        return random.sample(short, min(most, len(short)))

    def branded(originals: Iterable[Sample | None]) -> Iterator[Sample | None]:
        return (one and renamed(one, random.choice(nouns).title()) for one in originals)

    named, plain = (
        [clause_opening_with(one, kind) for one in sentences]
        for kind in (WordClass.NAME, WordClass.NOUN)
    )
    found = some(branded(sentences), count) + some(branded(named), count // 2)
    return list(_sharded(found + some(plain, count // 2), random))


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
            origin: list(_sharded((one for one in samples if one.origin is origin), Random(0)))
            for origin in Origin
        },
        list(_sharded(held_back, random)),
    )
