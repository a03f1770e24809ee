"""Place a glossary's senses in a trained store's space, through that store's projections."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from metasense.store.contents import Store
from metasense.store.downloads import sha256
from metasense.store.errors import ResourceError
from metasense.store.heads import unit
from metasense.store.inventory import Inventory
from metasense.store.lexicon import Lexicon, fold
from metasense.store.vectors import SenseVectors
from metasense.store.wordnet import Synset, WordNet
from metasense.trainer.encoding_cache import open_encoder
from metasense.trainer.glossary import Entry, read_glossary
from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings, source_module
from metasense.trainer.source import Source
from metasense.trainer.uses import Reader, example_uses, standardised

logger = logging.getLogger("metasense")
#: The kinds of source that need only a definition, and the one that needs examples.
_FROM_DEFINITIONS = ("gloss", "headword", "definition")
_FROM_EXAMPLES = "centroids"
#: A multiword term that someone took the trouble to list is nearly always used as one.
_PHRASE_LOG_ODDS = 20.0


def _as_wordnet(entries: Sequence[Entry], base: Inventory) -> WordNet:
    ids, forms = (
        [entry.id for entry in entries],
        [entry.lemma.replace(" ", "_") for entry in entries],
    )
    # Spreadsheets capitalise every term; only inner capitals are taken to belong to it.
    forms = [fold(form) if form.istitle() or not form.isascii() else form for form in forms]
    seen: Counter[tuple[str, str]] = Counter()
    numbers = []
    for form, entry in zip(forms, entries, strict=True):
        seen[form.lower(), entry.pos] += 1
        numbers.append(len(base.senses(form.lower(), entry.pos)) + seen[form.lower(), entry.pos])
    parts = [entry.pos for entry in entries]
    inventory = Inventory("the glossary", ids, forms, parts, ids, numbers, base.irregular)
    synsets = [Synset(entry.id, 0, entry.definition, entry.examples, ()) for entry in entries]
    return WordNet(inventory, synsets, list(range(len(entries))), "", "")


class Placer:
    """Gives vectors to senses that a store never saw, from some of its kinds of source."""

    def __init__(self, base: Store, device: str) -> None:
        written = base.about["recipe"]["sources"]
        self._settings = [SourceSettings(**s) for s in written if s["kind"] != "file"]
        if base.tagging is None or not any(s.kind in _FROM_DEFINITIONS for s in self._settings):
            raise ResourceError(
                "That store has no source that reads definitions. Use the bundled one."
            )
        self._base, self._device, self.tagging = base, device, base.tagging
        self.reader = Reader(open_encoder(self.tagging.encoder, device), self.tagging.reading)

    def from_definitions(self, senses: WordNet) -> list[Source]:
        opener = partial(open_encoder, device=self._device)
        materials = Materials(senses, self.reader.cache, opener, self.tagging.standardiser)
        no_uses = Evidence(*np.empty((3, 0)))
        chosen = (settings for settings in self._settings if settings.kind in _FROM_DEFINITIONS)
        return [source_module(settings).build(materials, settings, no_uses) for settings in chosen]

    def from_examples(self, senses: WordNet) -> list[Source]:
        uses = example_uses(senses, Lexicon(senses.inventory), self.reader, ())
        if missed := sum(len(synset.examples) for synset in senses.synsets) - len(uses):
            logger.warning("%d examples do not hold their lemma, and are left out.", missed)
        evidence = Evidence.of(
            uses.gold, standardised(self.tagging.standardiser, uses).contexts.word
        )
        means = evidence.sums / evidence.counts[:, None]
        return [
            Source.of_rows(settings.label, evidence.rows, means, len(senses.inventory))
            for settings in self._settings
            if settings.kind == _FROM_EXAMPLES and len(uses)
        ]

    def project(self, sources: Sequence[Source]) -> np.ndarray:
        senses = np.arange(len(sources[0].index))
        total = np.zeros((len(senses), self._base.vectors.width), np.float32)
        for source in sources:
            record = self._base.sources[source.name]
            projected = unit(source.vectors - record.centre) @ record.projection.astype(np.float32)
            total += replace(source, vectors=projected).rows(senses)
        return unit(total)


def glossary_store(path: Path, base: Store, device: str, *, with_base: bool) -> Store:
    """A store of the glossary's senses, alone or after those of `base`."""
    entries = read_glossary(path)
    kept = np.arange(len(base.inventory) if with_base else 0)
    inventory = base.inventory if with_base else base.inventory.select([])
    for entry in entries:
        if entry.id in inventory.key_to_row or entry.id in inventory.synset_to_rows:
            raise ResourceError(
                f"{path}, line {entry.line}: the id {entry.id} is taken. Choose another."
            )
    glossary = _as_wordnet(entries, inventory)
    placer = Placer(base, device)
    sources, tagging = (
        placer.from_definitions(glossary) + placer.from_examples(glossary),
        placer.tagging,
    )

    # A field's own sense is taken to be as common as the commonest sense of its word.
    rivals = map(inventory.senses, glossary.inventory.lemmas, (entry.pos for entry in entries))
    prior = np.array([tagging.context.prior[rows].max(initial=0) for rows in rivals], np.float32)
    log_odds = np.full(len(entries), _PHRASE_LOG_ODDS, np.float32)
    tagging = replace(
        tagging,
        context=replace(tagging.context, prior=np.append(tagging.context.prior[kept], prior)),
        phrases=replace(
            tagging.phrases, log_odds=np.append(tagging.phrases.log_odds[kept], log_odds)
        ),
    )
    had = {source.name: source.index >= 0 for source in sources}
    records = {}
    for name, record in base.sources.items():
        old = np.unpackbits(record.coverage)[kept].astype(bool)
        new = had.get(name, np.zeros(len(entries), bool))
        records[name] = replace(record, coverage=np.packbits(np.append(old, new)))
    vectors = placer.project(sources)
    definitions = {entry.id: entry.definition for entry in entries}
    return Store(
        inventory.extended(
            glossary.inventory,
            f"{inventory.version} with a glossary" if with_base else "the glossary",
        ),
        base.vectors.extended(vectors) if with_base else SenseVectors.exact(vectors),
        records,
        tagging,
        {**base.about, "glossary": {path.name: sha256(path)}},
        {**base.definitions, **definitions} if with_base else definitions,
    )
