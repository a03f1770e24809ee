"""How well five examples teach: pairs of clearly different senses, taught as new terms."""

import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from metasense.store.format.contents import Store
from metasense.store.format.storage import read_store, write_store
from metasense.store.io.raganato import Document
from metasense.store.senses.supersenses import supersense
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.masc import read_masc
from metasense.trainer.data.uses import is_name, stable_hash
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.labelled import labelled_scores
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.glossary.teaching import glossary_store

_TAUGHT, _ASKED, _WORDS = 5, 5, 50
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


def _pairs(sentences: dict[_Sense, list[str]]) -> Iterator[list[_Sense]]:
    """A word's commonest sense and its next; of WordNet's, the next of another supersense."""
    by_lemma = defaultdict(list)
    for lemma, key in sorted(sentences, key=lambda sense: -len(sentences[sense])):
        if len(sentences[lemma, key]) > _TAUGHT + 1:
            by_lemma[lemma].append(key)
    for lemma in sorted(by_lemma, key=stable_hash):
        first, *others = by_lemma[lemma]
        kind = supersense(first)
        if apart := [key for key in others if kind is None or supersense(key) != kind]:
            yield [(lemma, first), (lemma, apart[0])]


def _write(path: Path, rows: Iterable[dict[str, object]]) -> Path:
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def _teach(
    documents: Sequence[Document], base: Store, device: str, client_of: Callable[[Path], Client]
) -> dict[str, object]:
    sentences = _sentences_by_sense(documents)
    senses = [sense for pair in islice(_pairs(sentences), _WORDS) for sense in pair]
    terms = {f"term-{number}": sense for number, sense in enumerate(senses)}
    entries: Iterable[dict[str, object]] = (
        {"id": name, "lemma": lemma, "pos": "noun", "examples": sentences[lemma, key][:_TAUGHT]}
        | {"definition": f"{lemma} {(supersense(key) or '').removeprefix('noun.')}"}
        for name, (lemma, key) in terms.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        started, out = time.perf_counter(), Path(folder, "taught.h5")
        glossary = _write(Path(folder, "terms.jsonl"), entries)
        write_store(glossary_store(glossary, base, device, with_base=False), out)
        figures: dict[str, object] = {"terms": len(terms)}
        figures["seconds to teach"], client = (
            round(time.perf_counter() - started, 1),
            client_of(out),
        )
        for label, part in (("taught", slice(_TAUGHT)), ("new", slice(_TAUGHT, _TAUGHT + _ASKED))):
            rows: Iterable[dict[str, object]] = (
                {"sense": name, "examples": sentences[sense][part]} for name, sense in terms.items()
            )
            tables = labelled_scores(client, _write(Path(folder, label), rows), {})
            figures[f"% of {label} sentences right"] = tables["Labelled sentences"]["all"][
                "% right"
            ]
    return figures


def bench_teaching(
    datasets: Datasets, store: Path, device: str, client_of: Callable[[Path], Client]
) -> dict[str, Table]:
    """A term's definition is only a title, and its store has no senses but the terms."""
    semcor = datasets.corpus("semcor").read()
    corpora = {"held-back SemCor": semcor[_HOLD_BACK_EVERY - 1 :: _HOLD_BACK_EVERY]}
    if masc := datasets.masc():
        corpora["MASC"] = read_masc(masc, senses=True)
    base = read_store(store)
    return {"Teaching": {n: _teach(some, base, device, client_of) for n, some in corpora.items()}}
