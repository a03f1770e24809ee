"""How well a glossary teaches: pairs of clearly different senses, taught as new terms."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from metasense.store.format.contents import Store
from metasense.store.format.storage import read_store, write_store
from metasense.store.io.raganato import Document
from metasense.store.senses.meanings import meaning_of
from metasense.store.senses.supersenses import supersense
from metasense.store.senses.wordnet import WordNet, read_wordnet
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.masc import read_masc
from metasense.trainer.data.rows import unmarked
from metasense.trainer.data.uses import is_name, stable_hash
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.glossary.teaching import glossary_store

_TAUGHT, _ASKED, _WORDS = 5, 5, 50
_FEWEST_ASKED = 2
#: As in the recipe of the bundled space.
_HOLD_BACK_EVERY = 10

_Sense = tuple[str, str]


def _sentences_by_sense(documents: Sequence[Document]) -> dict[_Sense, list[str]]:
    """Of nouns, by lemma and key, with the word marked."""
    found = defaultdict(set)
    for sentence in (one for document in documents for one in document.sentences()):
        for token in sentence.tokens:
            if len(token.keys) == 1 and token.tag == "NOUN" and not is_name(sentence, token):
                text, start, end = sentence.text, token.start, token.end
                marked = f"{text[:start]}[[{text[start:end]}]]{text[end:]}"
                found[token.lemma.replace("_", " "), token.keys[0]].add(marked)
    return {sense: sorted(texts, key=stable_hash) for sense, texts in found.items()}


def _pairs(sentences: dict[_Sense, list[str]], taught: tuple[int, int]) -> list[list[_Sense]]:
    """Pair a word's commonest sense with its next; of WordNet's, of another supersense and meaning.

    Each has so many sentences to be taught by, and some more to be asked about.
    """
    by_lemma, pairs = defaultdict(list), []
    for lemma, key in sorted(sentences, key=lambda sense: -len(sentences[sense])):
        by_lemma[lemma].append(key)
    for lemma in sorted(by_lemma, key=stable_hash):
        first, *others = by_lemma[lemma]
        kind = supersense(first)
        others = [key for key in others if meaning_of(key) != meaning_of(first)]
        if apart := [key for key in others if kind is None or supersense(key) != kind]:
            pair = [(lemma, first), (lemma, apart[0])]
            spare = (len(sentences[one]) - n for one, n in zip(pair, taught, strict=True))
            if min(spare) >= _FEWEST_ASKED:
                pairs.append(pair)
    return pairs[:_WORDS]


def _title(key: str, wordnet: WordNet) -> str:
    """Name the kind of thing that a sense is, as in "financial institution"."""
    inventory = wordnet.inventory
    links = wordnet.synsets[wordnet.synset_of_row[inventory.key_to_row[key]]].links
    kinds = (wordnet.synsets[target].id for symbol, target in links if symbol.startswith("@"))
    rows = next((inventory.synset_to_rows[kind] for kind in kinds), [inventory.key_to_row[key]])
    return inventory.lemmas[rows[0]].replace("_", " ")


@dataclass(frozen=True)
class _Trial:
    sentences: dict[_Sense, list[str]]
    base: Store
    device: str
    client_of: Callable[[Path], Client]

    def taught(self, definitions: dict[_Sense, str], examples: int) -> Client:
        """Make a store of these senses alone. Each one's id is `term-` and its key."""
        entries = (
            {"id": f"term-{key}", "lemma": lemma, "pos": "noun", "definition": definition}
            | {"examples": self.sentences[lemma, key][:examples]}
            for (lemma, key), definition in definitions.items()
        )
        with tempfile.TemporaryDirectory() as folder:
            glossary, out = Path(folder, "terms.jsonl"), Path(folder, "taught.h5")
            glossary.write_text("\n".join(map(json.dumps, entries)))
            write_store(glossary_store(glossary, self.base, self.device, with_base=False), out)
            return self.client_of(out)

    def answers(
        self, client: Client, senses: Iterable[_Sense], taught: int
    ) -> Iterator[tuple[bool, float]]:
        """For each sense's sentences after those taught, yield if it is chosen, and how surely."""
        for sense in senses:
            for marked in self.sentences[sense][taught : taught + _ASKED]:
                text, span = unmarked(marked)
                target = dict(zip(("start", "end"), span or (), strict=True))
                found = client.disambiguate({"text": text, "targets": [target]})[0]["sense"] or {}
                yield found.get("key") == f"term-{sense[1]}", found.get("confidence", 0)


def _share(hits: Iterable[bool]) -> str:
    found = np.fromiter(hits, bool)
    return f"{percent(found)} of {len(found)}"


def _figures(trial: _Trial, wordnet: WordNet) -> dict[str, object]:
    has_titles = all(key in wordnet.inventory.key_to_row for _, key in trial.sentences)

    def store_of(senses: Iterable[_Sense], examples: int) -> Client:
        titles = {s: _title(s[1], wordnet) if has_titles else s[0] for s in senses}
        return trial.taught(titles, examples)

    def told_apart(examples: int) -> str:
        senses = [sense for pair in _pairs(trial.sentences, (examples, examples)) for sense in pair]
        answers = trial.answers(store_of(senses, examples), senses, examples)
        return _share(right for right, _ in answers)

    pairs = _pairs(trial.sentences, (_TAUGHT, 0))
    # Every second word has its rarer sense taught, where that has sentences enough.
    both = _pairs(trial.sentences, (_TAUGHT, _TAUGHT))[::2]
    own, others = zip(*(pair[::-1] if pair in both else pair for pair in pairs), strict=True)
    alone = store_of(own, _TAUGHT)
    return {
        "% right, five examples": told_apart(_TAUGHT),
        "% right, a title alone": told_apart(0) if has_titles else None,
        "one sense taught: % of its uses kept": _share(
            right for right, _ in trial.answers(alone, own, _TAUGHT)
        ),
        "% of the other's taken at 0.5 or more": _share(
            confidence >= 0.5 for _, confidence in trial.answers(alone, others, 0)
        ),
    }


def bench_teaching(
    datasets: Datasets,
    store: Path,
    wordnet_path: Path,
    device: str,
    client_of: Callable[[Path], Client],
) -> dict[str, Table]:
    """A term's definition is only a title, and its store has no senses but the terms."""
    semcor = datasets.corpus("semcor").read()
    corpora = {"held-back SemCor": semcor[_HOLD_BACK_EVERY - 1 :: _HOLD_BACK_EVERY]}
    if masc := datasets.masc():
        corpora["MASC"] = read_masc(masc, senses=True)
    base, wordnet, table = read_store(store), read_wordnet(wordnet_path), {}
    for name, documents in corpora.items():
        trial = _Trial(_sentences_by_sense(documents), base, device, client_of)
        table[name] = _figures(trial, wordnet)
    return {"Teaching": table}
