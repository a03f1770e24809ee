"""Training samples: texts whose words are labelled with senses and word classes."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from random import Random

from metasense.store.io.raganato import CorpusToken, Document
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Offsets, Role
from metasense.store.pipeline.heads import WordClass
from metasense.store.pipeline.spelling_features import is_beside_a_capital
from metasense.store.senses.wordnet import WordNet
from metasense.trainer.data.examples import tagged_examples
from metasense.trainer.data.uses import is_name, stable_hash, tags_every_class

OPEN_CLASSES = dict(zip(("NOUN", "VERB", "ADJ", "ADV"), WordClass, strict=False))
_AUXILIARIES = frozenset("be have do can may might must will get".split())
_SENTENCE = re.compile(r"[^\n]+?(?:[.!?]+(?= [A-Z])|$)", re.MULTILINE)
_BEFORE_A_BARE_NOUN = re.compile(r"\b(?:that|when|if|because|but|while|said|says|since|after) $")


class Origin(StrEnum):
    #: A document in which every content word has its sense.
    CORPUS = "corpus"
    VERBS_ONLY = "verbs_only"
    EXAMPLE = "examples"
    #: Untagged text that a parser has labelled.
    MODERN = "modern"
    #: A sentence of another origin, rewritten as headlines, chat and queries are.
    VARIANT = "variants"
    #: A definition in which some words have their senses.
    GLOSS = "glosses"
    #: A model-written sentence for one sense.
    WRITTEN = "written"
    #: A model-written sentence or query of a few words, for one sense.
    SHORT = "short"
    #: Modern text in which some words have model-labelled senses.
    LABELLED = "labelled"
    #: A model-written sentence, model-translated into another language.
    TRANSLATED = "translated"

    @property
    def is_example(self) -> bool:
        """Examples show a rare sense as often as a common one, so no prior applies to them."""
        return self in (Origin.EXAMPLE, Origin.WRITTEN, Origin.SHORT, Origin.TRANSLATED)


@dataclass(frozen=True, slots=True)
class Label:
    start: int
    end: int
    #: None where the data does not say.
    word_class: WordClass | None = None
    gold: tuple[int, ...] = ()
    #: The word's senses, if the data says that none of them fits.
    unfit: tuple[int, ...] = ()
    #: The candidates of a word that is not English.
    candidates: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Sample:
    origin: Origin
    text: str
    labels: Sequence[Label]
    #: Samples of one group are held back together.
    group: int = 0
    #: The first and last offset of each phrase that is used as one word.
    joined: Collection[Offsets] = ()
    #: What a teacher reads in place of a translation.
    original: "Sample | None" = None


def proper_or_common(lexicon: Lexicon, row: int) -> WordClass:
    inventory = lexicon.inventory
    if inventory.is_proper_noun[row]:
        return WordClass.PROPER_NOUN
    return WordClass(inventory.parts_of_speech[row])


def _corpus_label(document: Document, token: CorpusToken, lexicon: Lexicon) -> Label:
    inventory, written = lexicon.inventory, document.text[token.start : token.end]
    gold = tuple(inventory.key_to_row[key] for key in token.keys if key in inventory.key_to_row)
    if token.keys and is_name(document, token):
        return Label(token.start, token.end, WordClass.NAME)
    if gold:
        return Label(token.start, token.end, proper_or_common(lexicon, gold[0]), gold)
    word_class = OPEN_CLASSES.get(token.tag) if written.islower() else None
    if lexicon.language.role(written) is Role.EITHER:
        lemmas = {inventory.lemmas[row] for row in lexicon.candidates(written)}
        auxiliary = token.tag == "VERB" and (not lemmas or lemmas & _AUXILIARIES)
        if auxiliary or token.tag not in OPEN_CLASSES:
            word_class = WordClass.FUNCTION_WORD
        elif token.tag == "ADV":  # Taggers and treebanks disagree too often on these.
            word_class = None
    return Label(token.start, token.end, word_class)


def corpus_sample(document: Document, group: int, lexicon: Lexicon) -> Sample:
    complete, labels = tags_every_class(document), []
    for token in document.tokens:
        written = document.text[token.start : token.end]
        if not token.keys and lexicon.language.role(written) not in (Role.EITHER, Role.CONTENT):
            continue
        if written[:1].isalnum():
            labels.append(label := _corpus_label(document, token, lexicon))
            if label.word_class is WordClass.NAME and " " in written:
                parts = re.finditer(r"\b[A-Z]\w+", written)
                labels += [
                    Label(token.start + part.start(), token.start + part.end(), WordClass.NAME)
                    for part in parts
                ]
    joined = {(token.start, token.end) for token in document.tagged}
    origin = Origin.CORPUS if complete else Origin.VERBS_ONLY
    return Sample(origin, document.text, labels, group, joined)


def with_content_words(text: str, labels: Sequence[Label], lexicon: Lexicon) -> list[Label]:
    """Add an empty label for each other content word, so that a teacher is asked about it."""
    taken = {at for label in labels for at in range(label.start, label.end)}
    others = (
        Label(token.start, token.end)
        for token in lexicon.read(text).tokens
        if token.role is Role.CONTENT and token.start not in taken
    )
    return [*labels, *others]


def example_sample(origin: Origin, text: str, span: Offsets, row: int, lexicon: Lexicon) -> Sample:
    """A lemma's examples are one group, so that those held back can make WiC pairs."""
    label = Label(*span, proper_or_common(lexicon, row), (row,))
    group = stable_hash(lexicon.inventory.lemmas[row])
    return Sample(origin, text, with_content_words(text, [label], lexicon), group, [span])


def example_samples(
    wordnet: WordNet, lexicon: Lexicon, held_out: Collection[str]
) -> Iterator[Sample]:
    for example in tagged_examples(wordnet, lexicon, held_out):
        yield example_sample(Origin.EXAMPLE, *example, lexicon)


def with_function_words(sample: Sample, lexicon: Lexicon) -> Sample:
    """Also label those that can be nothing else, unless they are part of a labelled phrase."""
    taken = {at for label in sample.labels for at in range(label.start, label.end)}
    added = [
        Label(token.start, token.end, WordClass.FUNCTION_WORD)
        for token in lexicon.read(sample.text).tokens
        if token.role is Role.FUNCTION_WORD and token.start not in taken
    ]
    return replace(sample, labels=sorted([*sample.labels, *added], key=lambda one: one.start))


def excerpt(sample: Sample, start: int, end: int) -> Sample:
    labels = [
        replace(label, start=label.start - start, end=label.end - start)
        for label in sample.labels
        if start <= label.start and label.end <= end
    ]
    joined = [(lo - start, hi - start) for lo, hi in sample.joined if start <= lo and hi <= end]
    return replace(sample, text=sample.text[start:end], labels=labels, joined=joined)


def sentences_of(sample: Sample) -> Iterator[Sample]:
    for match in _SENTENCE.finditer(sample.text):
        start = match.start() + match[0].startswith(" ")
        if (sentence := excerpt(sample, start, match.end())).labels:
            yield sentence


def _as_keywords(sentence: Sample, labels: Sequence[Label]) -> Sample:
    text, kept = "", []
    for label in labels:
        start = len(text)
        text += sentence.text[label.start : label.end] + " "
        kept.append(replace(label, start=start, end=len(text) - 1))
    return replace(sentence, text=text.rstrip(), labels=kept)


def variant(sentence: Sample, random: Random) -> Sample:
    """The sentence, or a fragment of it, in another letter case."""
    labels = [
        label for label in sentence.labels if " " not in sentence.text[label.start : label.end]
    ]
    first, shape = random.randrange(len(labels) or 1), random.random()
    if labels and shape < 0.45:
        some = labels[first : first + random.choice([1, 2, 2, 3, 3, 4, 5])]
        sentence = excerpt(sentence, some[0].start, some[-1].end)
    elif labels and shape < 0.65:
        content = [label for label in labels if label.word_class is not WordClass.FUNCTION_WORD]
        sentence = _as_keywords(sentence, content[: random.randint(3, 8)])
    text, style = sentence.text, random.random()
    if style < 0.5:
        text = text.lower()
    elif style < 0.8:
        minor = r"(?!(?:an?|the|of|to|in|on|for|and|at)\b)" if random.random() < 0.7 else ""
        text = re.sub(rf"(?<![\w'’]){minor}[a-z]", lambda letter: letter[0].upper(), text)
    elif style < 0.95:
        text = text[:1].upper() + text[1:]
    else:
        text = text.upper()
    text = text if len(text) == len(sentence.text) else sentence.text
    return replace(sentence, origin=Origin.VARIANT, text=text, joined=())


def renamed(sentence: Sample, name: str) -> Sample | None:
    """With `name` in place of a name of one word, if the sentence has any."""
    text = sentence.text
    for label in sentence.labels:
        start, end = label.start, label.end
        alone = text[start:end].isalpha() and not is_beside_a_capital(text, start, end)
        if label.word_class is WordClass.NAME and text[start].isupper() and alone:
            shift = len(name) - (end - start)
            labels = [
                replace(
                    one,
                    start=one.start + shift * (one.start > start),
                    end=one.end + shift * (one.end >= end),
                )
                for one in sentence.labels
            ]
            return Sample(Origin.VARIANT, text[:start] + name + text[end:], labels)
    return None


def clause_opening_with(sentence: Sample, word_class: WordClass) -> Sample | None:
    """The rest of a sentence from a word of that class which opens a clause, capitalised."""
    text = sentence.text
    for label in sentence.labels:
        opens = not label.start or _BEFORE_A_BARE_NOUN.search(text, 0, label.start)
        if label.word_class is word_class and opens and text[label.start].isascii():
            rest = excerpt(sentence, label.start, len(text))
            return Sample(Origin.VARIANT, rest.text[0].upper() + rest.text[1:], rest.labels)
    return None
