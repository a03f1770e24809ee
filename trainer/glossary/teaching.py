"""From a glossary to a store: new senses are placed, and examples are kept as they are read."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from metasense.store.errors import ResourceError, StoreError, UnknownSenseError
from metasense.store.format.contents import Store
from metasense.store.format.storage import BUNDLED_STORE, bundled_model, bundled_reader, read_store
from metasense.store.io.files import sha256
from metasense.store.lang.english import fold
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Offsets
from metasense.store.pipeline.encode import Contexts
from metasense.store.pipeline.reader import Reader
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.taught import Taught
from metasense.store.senses.vectors import SenseVectors
from metasense.store.senses.wordnet import Synset, WordNet
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.encoding_cache import open_encoder
from metasense.trainer.data.rows import unmarked
from metasense.trainer.glossary.entries import Entry, read_glossary
from metasense.trainer.glossary.placing import Placer, set_apart
from metasense.trainer.glossary.rivals import with_rivals
from metasense.trainer.glossary.titles import with_titles_read

logger = logging.getLogger("metasense")
_MISSES_NAMED = 10
#: Chosen on abbreviations and on titles, other than those of the benchmark.
_TOPIC_WEIGHT = 0.45


class _Example(NamedTuple):
    #: The index of its entry.
    entry: int
    text: str
    span: Offsets


def _checked(entry: Entry, kept: Inventory, wordnet: Inventory) -> Entry:
    """An entry that names a sense that exists comes back with its key, and no definition."""
    hypernym = entry.hypernym and wordnet.keys[wordnet.resolve(entry.hypernym)]
    if entry.definition and entry.id not in kept.key_to_row and entry.id not in kept.synset_to_rows:
        return replace(entry, hypernym=hypernym)
    try:
        row = kept.resolve(entry.id)
    except UnknownSenseError as error:
        raise UnknownSenseError(f"`definition` is missing, and {error}") from error
    lemma, pos = kept.lemmas[row], kept.parts_of_speech[row]
    if entry.definition and (kept.is_own(row) or not (entry.examples or entry.aliases)):
        raise UnknownSenseError(
            f"the id {entry.id} is taken. Choose another; or, to teach that sense, give examples "
            "and no definition."
        )
    for synonym in kept.synset_to_rows[kept.synsets[row]]:
        if kept.lemmas[synonym] == fold(entry.lemma) and entry.id not in kept.key_to_row:
            row, lemma = synonym, kept.lemmas[synonym]
    if fold(entry.lemma) not in ("", lemma) or entry.pos not in (None, pos):
        raise UnknownSenseError(f"{entry.id} is a sense of the {pos} {lemma!r}. Check the id.")
    return replace(entry, id=kept.keys[row], definition="", hypernym=hypernym)


def _form(term: str) -> str:
    """Spreadsheets capitalise every term; only inner capitals are taken to belong to it."""
    form = "_".join(term.split())
    return fold(form) if form.istitle() or not form.isascii() else form


def _as_wordnet(entries: Sequence[Entry], base: Inventory) -> WordNet:
    new = [entry for entry in entries if entry.definition]
    ids, forms = [entry.id for entry in new], [_form(entry.lemma) for entry in new]
    parts = [entry.pos or "noun" for entry in new]
    seen: Counter[tuple[str, str]] = Counter()
    numbers = []
    for word in zip(map(str.lower, forms), parts, strict=True):
        seen[word] += 1
        numbers.append(len(base.senses(*word)) + seen[word])
    inventory = Inventory("the glossary", ids, forms, parts, ids, numbers, base.irregular)
    synsets = [Synset(entry.id, 0, entry.definition, (), ()) for entry in new]
    return WordNet(inventory, synsets, list(range(len(new))), "", "")


def _find_examples(entries: Sequence[Entry], lexicon: Lexicon) -> list[_Example]:
    """The word is the one in [[brackets]], or else the first form of the sense or a synonym."""
    inventory, found, missed = lexicon.inventory, [], []
    for at, entry in enumerate(entries):
        rows = set(inventory.synset_to_rows[inventory.synsets[inventory.key_to_row[entry.id]]])
        for written in entry.examples:
            text, marked = unmarked(written)
            tokens = lexicon.read(text).tokens
            spans = [marked] if marked else []
            spans += [p.offsets for p in lexicon.phrases(tokens) if rows.intersection(p.rows)]
            spans += [t[:2] for t in tokens if rows.intersection(lexicon.candidates(t.form))]
            if spans:
                found.append(_Example(at, text, spans[0]))
            else:
                missed.append(f"{entry.place}, {written[:40]!r}")
    if missed:
        logger.warning(
            "%d examples do not hold their word, and teach nothing (%s). Put [[ ]] around it.",
            len(missed),
            "; ".join(missed[:_MISSES_NAMED]),
        )
    return found


def _read(examples: Sequence[_Example], reader: Reader, lexicon: Lexicon, device: str) -> Contexts:
    cache = open_encoder(reader.encoder, device)
    encoder = CorpusEncoder(cache, reader.reading, lexicon, reader.standardiser)
    texts, spans = [one.text for one in examples], [[one.span] for one in examples]
    return encoder.sentences(texts, spans, "Encoding examples")


def _readers_of_examples(base: Store) -> list[Reader]:
    """Each reader sees a sentence a little differently, and knows its own view best."""
    if not base.readers:
        raise ResourceError("That store cannot read text. Use the bundled one.")
    readers = dict(base.readers)
    with suppress(StoreError):  # It needs no download, but fits the bundled space alone.
        readers.setdefault("fast", bundled_reader(bundled_model("fast"), base.space))
    return list(readers.values())


def taught_senses(
    entries: Sequence[Entry], base: Store, kept: Inventory, device: str
) -> SenseSpace:
    """What the entries add to `kept`, which is the base's inventory or none of it."""
    old, glossary = base.space, _as_wordnet(entries, kept)
    aliases = {entry.id: list(map(_form, entry.aliases)) for entry in entries if entry.aliases}
    inventory = replace(glossary.inventory, aliases=aliases)
    lexicon = Lexicon(kept.extended(inventory, kept.version))
    examples = _find_examples(entries, lexicon)
    owners = np.array([example.entry for example in examples], np.int64)

    views = [
        reader.context_head.queries(_read(examples, reader, lexicon, device))
        for reader in _readers_of_examples(base)
    ]
    queries = [np.concatenate([view[owners == at] for view in views]) for at in range(len(entries))]

    vectors, had = np.empty((0, old.vectors.width), np.float32), {}
    if len(inventory):
        placer = Placer(base, glossary, device)
        is_new = np.array([bool(entry.definition) for entry in entries])
        words = _read(examples, placer.reader, lexicon, device).word[is_new[owners]]
        rows = (np.cumsum(is_new) - 1)[owners[is_new[owners]]]
        sources = placer.from_definitions() + placer.from_examples(rows, words)
        vectors, had = placer.project(sources), {one.name: one.index >= 0 for one in sources}
        vectors = set_apart(vectors, inventory, list(compress(queries, is_new)))

    none = np.zeros(len(inventory), bool)
    return SenseSpace(
        old.id,
        inventory,
        SenseVectors.exact(vectors),
        {n: replace(r, coverage=np.packbits(had.get(n, none))) for n, r in old.sources.items()},
        {},
        {entry.id: entry.definition for entry in entries if entry.definition},
        {
            entry.id: Taught(
                tuple(unmarked(example)[0] for example in entry.examples),
                queries[at],
                entry.weight,
                entry.hypernym,
                fields=entry.fields,
                topic_weight=_TOPIC_WEIGHT * bool(entry.definition and not entry.examples),
            )
            for at, entry in enumerate(entries)
        },
    )


def checked_entries(
    path: Path, wordnet: Inventory, *, with_base: bool, encoding: str = "utf-8"
) -> tuple[list[Entry], bool]:
    """With whether they need the base's senses, as they do if they teach one of those."""
    entries = read_glossary(path, encoding)
    with_base = with_base or not all(entry.definition for entry in entries)
    kept, by_key = wordnet if with_base else wordnet.select([]), dict[str, Entry]()
    for written in entries:
        try:
            entry = _checked(written, kept, wordnet)
            if (earlier := by_key.setdefault(entry.id, entry)) is not entry:
                raise UnknownSenseError(f"{earlier.place} names this sense too. Join the two.")
        except UnknownSenseError as error:
            raise ResourceError(f"{path}, {written.place}: {error}") from error
    return list(by_key.values()), with_base


def glossary_store(
    path: Path, base: Store, device: str, *, with_base: bool, encoding: str = "utf-8"
) -> Store:
    """A store of the glossary's senses, alone or after those of `base`, with all its readers."""
    old = base.space
    entries, with_base = checked_entries(
        path, old.inventory, with_base=with_base, encoding=encoding
    )
    kept = old.inventory if with_base else old.inventory.select([])
    space = taught_senses(entries, base, kept, device)
    wordnet = base if old.inventory.first_own else read_store(BUNDLED_STORE)
    if wordnet.space.id == old.id and wordnet.default_reader:
        scorer = wordnet.default_reader.scorer(wordnet.space)
        space = with_titles_read(space, scorer)
        space = space if kept.first_own else with_rivals(space, scorer)
    if with_base:
        suffix = " with a glossary" if kept.first_own else ""
        space = old.extended(space, kept.version.removesuffix(suffix) + suffix)
    glossaries = {**old.about.get("glossary", {}), path.name: sha256(path)}
    space = replace(space, about={**old.about, "glossary": glossaries})
    readers = {n: reader.extended(space.inventory, len(kept)) for n, reader in base.readers.items()}
    return Store(space, readers)
