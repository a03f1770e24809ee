"""Make a store of a WN-LMF wordnet. The senses that WordNet 3.0 has too keep their training."""

import json
import logging
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from metasense.store.errors import ResourceError, UnknownSenseError
from metasense.store.format.contents import Store
from metasense.store.io.files import sha256
from metasense.store.lang.english import fold
from metasense.store.senses.dictionary import Dictionary
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.space import SenseSpace
from metasense.trainer.glossary.entries import Entry
from metasense.trainer.glossary.lmf_wordnet import LmfSense, LmfWordnet
from metasense.trainer.glossary.teaching import taught_senses

logger = logging.getLogger("metasense")
#: How Open English WordNet writes a key's signs in an id.
_ESCAPES = {"-apos-": "'", "-ap-": "'", "-sol-": "/", "-sl-": "/", "-excl-": "!", "-plus-": "+"}


def _key_in(sense: LmfSense) -> str:
    """Return the sense's stated key, or the one in an id such as `oewn-car__1.06.00..`."""
    lemma, _, rest = sense.id.partition("-")[2].rpartition("__")
    for escape, sign in _ESCAPES.items():
        lemma = lemma.replace(escape, sign)
    return (sense.key or f"{lemma}%{rest.replace('.', ':')}").lower()


def _in_synset_order(wordnet: LmfWordnet) -> list[LmfSense]:
    """A synset's senses stand together, in the order of its members."""
    by_synset = defaultdict(list)
    for sense in wordnet.senses:
        by_synset[sense.synset].append(sense)

    def place(sense: LmfSense) -> int:
        members, names = wordnet.synsets[sense.synset].members, wordnet.entry_of_sense
        own = (at for at, name in enumerate(members) if name in (sense.id, names[sense.id]))
        return next(own, len(members))

    return [sense for senses in by_synset.values() for sense in sorted(senses, key=place)]


def _links(senses: list[LmfSense], wordnet: LmfWordnet, known: Inventory) -> np.ndarray:
    """Return each sense's row in WordNet 3.0, and the row whose vector it takes; or else -1.

    The ILI decides where the key disagrees. A synset's new word takes a synonym's vector.
    """
    links, of_synset = np.full((2, len(senses)), -1, np.int32), dict[str, int]()
    for at, sense in enumerate(senses):
        rows = []
        if ili := wordnet.synsets[sense.synset].ili:
            with suppress(UnknownSenseError):
                rows = known.synset_to_rows[known.synsets[known.resolve(ili)]]
        own = [row for row in rows if known.lemmas[row] == fold(sense.form)]
        if not rows and _key_in(sense) in known.key_to_row:
            rows = own = [known.key_to_row[_key_in(sense)]]
        if rows and known.parts_of_speech[rows[0]] == sense.pos:
            of_synset.setdefault(sense.synset, rows[0])
            links[:, at] = own[0] if own else -1
    for at in np.flatnonzero(links[1] < 0).tolist():
        links[1, at] = of_synset.get(senses[at].synset, -1)
    return links


def _numbers(senses: list[LmfSense]) -> list[int]:
    """Entries that differ only in letter case share one numbering."""
    seen, numbers = Counter[tuple[str, str]](), [0] * len(senses)
    for at in sorted(range(len(senses)), key=lambda at: senses[at].rank):
        seen[word := (senses[at].form.lower(), senses[at].pos)] += 1
        numbers[at] = seen[word]
    return numbers


def _inventory(
    senses: list[LmfSense], wordnet: LmfWordnet, known: Inventory, rows: np.ndarray
) -> Inventory:
    synsets = {sense.synset: wordnet.synsets[sense.synset] for sense in senses}
    dictionary = Dictionary(
        [known.keys[row] if row >= 0 else "" for row in rows.tolist()],
        rows,
        {name: synset.ili for name, synset in synsets.items() if synset.ili},
        json.dumps({name: [s.definition, s.examples, s.supersense] for name, s in synsets.items()}),
        json.dumps(wordnet.links),
    )
    irregular = dict(known.irregular)
    for word, bases in wordnet.irregular.items():
        irregular[word] = list(dict.fromkeys([*irregular.get(word, ()), *bases]))
    return Inventory(
        " and ".join(f"{one.label} {one.version}".strip() for one in wordnet.lexicons.values()),
        [sense.id for sense in senses],
        [sense.form if sense.form.isascii() else fold(sense.form) for sense in senses],
        [sense.pos for sense in senses],
        [sense.synset for sense in senses],
        _numbers(senses),
        irregular,
        dictionary=dictionary,
    )


def _placed(senses: list[LmfSense], wordnet: LmfWordnet, base: Store, device: str) -> SenseSpace:
    def entry(sense: LmfSense) -> Entry:
        synset, written = wordnet.synsets[sense.synset], sense.form.replace("_", " ")
        examples = tuple(one for one in synset.examples if written.lower() in one.lower())
        return Entry(sense.id, written, sense.pos, synset.definition or written, examples, sense.id)

    return taught_senses(list(map(entry, senses)), base, base.space.inventory.select([]), device)


def dictionary_store(path: Path, base: Store, device: str) -> Store:
    old = base.space
    if old.inventory.dictionary or old.inventory.first_own < len(old.inventory):
        raise ResourceError(
            "A wordnet takes the place of a store's senses, and this store has some of its own. "
            "Leave out --store, and add your glossary afterwards."
        )
    wordnet = LmfWordnet(path)
    senses = _in_synset_order(wordnet)
    names = Counter([*(sense.id for sense in senses), *wordnet.synsets])
    if (commonest := names.most_common(1)[0])[1] > 1:
        raise ResourceError(f"{path} uses the id {commonest[0]} twice. Give each part its own.")
    rows, taken = _links(senses, wordnet, old.inventory)
    new = np.flatnonzero(taken < 0)
    logger.info("%d of the %d senses are new, and are placed.", len(new), len(senses))
    space = old
    if len(new):
        placed = _placed([senses[at] for at in new.tolist()], wordnet, base, device)
        space, taken[new] = old.extended(placed, ""), len(old.inventory) + np.arange(len(new))
    licences = {one.label: one.licence for one in wordnet.lexicons.values()}
    space = replace(
        space.select(taken.tolist()),
        inventory=_inventory(senses, wordnet, old.inventory, rows),
        about={**old.about, "glossary": {path.name: sha256(path)}, "dictionary_licences": licences},
        definitions={},
        taught={},
    )
    return Store(space, {name: reader.for_senses(rows) for name, reader in base.readers.items()})
