"""Sentences picked from a training set, or made from it, to show the heads their rarer cases."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random

from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.heads import WordClass
from metasense.trainer.data.samples import (
    Label,
    Origin,
    Sample,
    clause_opening_with,
    excerpt,
    renamed,
    sentences_of,
)
from metasense.trainer.data.training_set import Shard, TrainingSet, sharded

_LETTERS_IN_A_BRAND = range(4, 9)
_LONGEST_RENAMED = 130
_LONGEST_WITH_A_NAME = 200


def _labelled_sentences(
    training_set: TrainingSet, is_wanted: Callable[[Sample, Label], bool]
) -> list[Shard]:
    def holds_one(sample: Sample) -> bool:
        return any(is_wanted(sample, label) for label in sample.labels)

    samples = (one for shard in training_set.take({Origin.LABELLED: 1}) for one in shard)
    sentences = (sentence for one in filter(holds_one, samples) for sentence in sentences_of(one))
    return list(sharded(filter(holds_one, sentences), Random(0)))


def _written_sentences(
    training_set: TrainingSet, is_wanted: Callable[[Sample], bool]
) -> list[Shard]:
    samples = (one for shard in training_set.take({Origin.WRITTEN: 1}) for one in shard)
    return list(sharded(filter(is_wanted, samples), Random(0)))


def unfit_shards(training_set: TrainingSet) -> list[Shard]:
    """Return the labelled sentences that hold a word which no sense fits."""
    return _labelled_sentences(training_set, lambda _, label: bool(label.unfit))


def capitalised_words(training_set: TrainingSet) -> list[Shard]:
    """Return the labelled sentences in which a word with a capital is a name, or has a sense."""

    def is_wanted(sample: Sample, label: Label) -> bool:
        return label.word_class is not None and sample.text[label.start].isupper()

    shards = _labelled_sentences(training_set, is_wanted)
    short = (one for shard in shards for one in shard if len(one.text) < _LONGEST_WITH_A_NAME)
    return list(sharded(short, Random(0)))


def split_verbs(training_set: TrainingSet, lexicon: Lexicon) -> list[Shard]:
    """Return the written sentences whose phrasal verb stands apart from its particle."""
    inventory = lexicon.inventory

    def is_split(sample: Sample) -> bool:
        start, end, row = sample.labels[0].start, sample.labels[0].end, sample.labels[0].gold[0]
        is_phrasal = inventory.parts_of_speech[row] == "verb" and "_" in inventory.lemmas[row]
        return is_phrasal and sample.text[start:end].isalpha()

    return _written_sentences(training_set, is_split)


def participles(training_set: TrainingSet, lexicon: Lexicon) -> list[Shard]:
    """Return the written sentences whose adjective is spelled as a verb's participle is."""
    parts = lexicon.inventory.parts_of_speech

    def is_participle(sample: Sample) -> bool:
        label = sample.labels[0]
        word = sample.text[label.start : label.end]
        may_be_a_verb = any(parts[row] == "verb" for row in lexicon.candidates(word))
        return label.word_class == "adj" and word.endswith(("ed", "ing")) and may_be_a_verb

    return _written_sentences(training_set, is_participle)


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
    return list(sharded(found[:: 1 + len(found) // most], Random(0)))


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
    return list(sharded(found + some(plain, count // 2), random))
