"""Another language: model-labelled running text, and MCL-WiC."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.text_files import read_lines, read_text
from metasense.store.senses.inventory import parse_pos
from metasense.trainer.data.annotations import FOLDER
from metasense.trainer.data.wic_data import MarkedSentence, Pair
from metasense.trainer.evaluation.client import Client, Json
from metasense.trainer.evaluation.measures import calibration_error, percent


class LabelledWord(NamedTuple):
    text: str
    start: int
    end: int
    #: With satellites as adjectives.
    synsets: list[str]


def labelled_words(code: str, treebank: Path) -> Iterator[LabelledWord]:
    """Find the labelled uses of a language in the sentences of its UD GSD development set."""
    texts, sentence = {}, ""
    for _, line in read_lines(treebank):
        if line.startswith("# sent_id = "):
            sentence = line.partition(" = ")[2]
        elif line.startswith("# text = "):
            texts[sentence] = line.partition(" = ")[2]
    labels = FOLDER / "languages" / f"{code}.tsv"
    for _, line in read_lines(labels) if labels.is_file() else ():
        sentence, start, written, synsets = line.split("\t")
        if not texts.get(sentence, "").startswith(written, int(start)):
            raise ResourceError(
                f"{treebank} lacks the sentence {sentence} as it was labelled. Use the release "
                "that trainer/annotations/README.md names."
            )
        yield LabelledWord(texts[sentence], int(start), int(start) + len(written), synsets.split())


def running_text_scores(client: Client, code: str, words: list[LabelledWord]) -> Json:
    """Each word is tapped in raw text. The baseline takes the commonest English sense."""

    def is_right(sense: Json, word: LabelledWord) -> bool:
        return str(sense["synset"]).replace("-s", "-a") in [
            s.replace("-s", "-a") for s in word.synsets
        ]

    def frequency(sense: Json) -> int:
        own = client.sense(sense["key"])
        return int(own["frequency"] or 0)

    right, commonest, confidences = [], [], []
    for word in tqdm(words, "Labelled uses", mininterval=1):
        body = {"text": word.text, "targets": [{"at": word.start}], "lang": code, "top_k": 50}
        answer: Json = next(iter(client.disambiguate(body)), {"sense": None, "alternatives": []})
        senses = list(filter(None, [answer["sense"], *answer["alternatives"]]))
        same_class = [sense for sense in senses if sense["pos"] == senses[0]["pos"]]
        right.append(bool(answer["sense"]) and is_right(answer["sense"], word))
        confidences.append(answer["sense"]["confidence"] if answer["sense"] else 0)
        by_key = sorted(same_class, key=lambda sense: sense["key"])
        commonest.append(bool(senses) and is_right(max(by_key, key=frequency), word))
    return {
        "uses": len(words),
        "% right": percent(np.array(right)),
        "the commonest English synset": percent(np.array(commonest)),
        "calibration error": calibration_error(np.array(confidences), np.array(right)),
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
