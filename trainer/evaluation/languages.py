"""Another language: the examples of its own wordnet, and MCL-WiC."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import ResourceError, first_line
from metasense.store.io.text_files import read_text
from metasense.store.lang.foreign import foreign_lexicon, lemmatiser_of
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.wordnet_files import files_of
from metasense.store.lang.wordnets import ForeignWordnet, synset_id
from metasense.store.senses.inventory import Inventory, parse_pos
from metasense.trainer.data.wic_data import MarkedSentence, Pair
from metasense.trainer.evaluation.client import Client, Json
from metasense.trainer.evaluation.measures import percent

_MOST_EXAMPLES = 2000


class Item(NamedTuple):
    body: Json
    synset: str
    candidates: int


def ambiguous_examples(wordnet: ForeignWordnet, lexicon: Lexicon) -> Iterator[Item]:
    """The examples that hold a lemma of their synset which has other senses of its class too."""
    inventory = lexicon.inventory
    for synset, text in wordnet.examples():
        uses = (
            (token, row)
            for token in lexicon.read(text).tokens
            for row in lexicon.candidates(token.form)
            if synset_id(inventory.synsets[row]) == synset
        )
        if use := next(uses, None):
            (start, end, *_), row = use
            lemma, pos = inventory.lemmas[row], inventory.parts_of_speech[row]
            rivals = {inventory.synsets[other] for other in inventory.senses(lemma, pos)}
            if len(rivals) > 1:
                target = {"start": start, "end": end, "lemma": lemma, "pos": pos}
                yield Item({"text": text, "targets": [target], "top_k": 1}, synset, len(rivals))


def example_scores(client: Client, code: str, folder: Path | None, english: Inventory) -> Json:
    wordnet = ForeignWordnet(files_of(code, folder))
    lexicon = foreign_lexicon(wordnet, english, code, lemmatiser := lemmatiser_of(code))
    items = list(ambiguous_examples(wordnet, lexicon))
    items = items[:: 1 + len(items) // _MOST_EXAMPLES]

    def is_right(item: Item) -> bool:
        sense = client.disambiguate(item.body | {"lang": code})[0]["sense"]
        return bool(sense) and synset_id(sense["synset"]) == item.synset

    with ThreadPoolExecutor(usable_cores()) as pool:
        right = list(tqdm(pool.map(is_right, items), "Examples", len(items), mininterval=1))
    return {
        "lemmas": wordnet.extent.lemmas,
        "lemmatiser": "yes" if lemmatiser else "no",
        "ambiguous examples": len(items),
        "accuracy": percent(np.array(right)),
        "chance": percent(np.array([1 / item.candidates for item in items])),
    }


def read_mcl_pairs(data: Path) -> list[Pair]:
    def marked(item: Json, n: int) -> MarkedSentence:
        return MarkedSentence(item[f"sentence{n}"], int(item[f"start{n}"]), int(item[f"end{n}"]))

    try:
        tags = {one["id"]: one["tag"] for one in json.loads(read_text(data.with_suffix(".gold")))}
        return [
            Pair(i["lemma"], parse_pos(i["pos"]), marked(i, 1), marked(i, 2), tags[i["id"]] == "T")
            for i in json.loads(read_text(data))
        ]
    except (ValueError, LookupError, TypeError) as error:
        raise ResourceError(
            f"{data} and its .gold are not MCL-WiC's ({first_line(error)}). Copy them again."
        ) from error
