"""Raw text against a treebank: are the right words found, with the right lemmas and classes?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import conllu
import numpy as np
from conllu.exceptions import ParseException
from tqdm import tqdm

from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import ResourceError, first_line
from metasense.store.io.text_files import read_text
from metasense.store.senses.inventory import Inventory
from metasense.trainer.evaluation.client import Client, Json
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.tables import Table

RIGHT = "content words with the right lemma and part of speech"
UNANSWERED = "content words with no sense"
OVERANSWERED = "function words given a sense"
_OPEN = frozenset({"NOUN", "VERB", "ADJ", "ADV"})
_CLOSED = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
#: A treebank and WordNet may fairly disagree on whether these carry a sense.
_NOT_JUDGED = frozenset("as be do have here how not so then there too when where why".split())
_LONGEST_TEXT = 20_000


class _Word(NamedTuple):
    start: int
    end: int
    lemma: str
    tag: str
    #: For a particle, its verb's place among the text's words.
    verb: int | None


@dataclass
class _Text:
    text: str = ""
    words: list[_Word | None] = field(default_factory=list)

    def add(self, sentence: conllu.TokenList) -> None:
        tokens = [token for token in sentence if isinstance(token["id"], int)]
        if self.text:
            opens = any(name.startswith("newpar") for name in sentence.metadata)
            self.text += "\n\n" if opens else " "
        done, first = len(self.text), len(self.words)
        self.text += sentence.metadata.get("text") or " ".join(t["form"] for t in tokens)
        for token in tokens:
            if (start := self.text.find(token["form"], done)) < 0:
                self.words.append(None)
                continue
            done, is_particle = start + len(token["form"]), token.get("deprel") == "compound:prt"
            verb = first + token["head"] - 1 if is_particle and token["head"] else None
            lemma = (token.get("lemma") or "").lower()
            self.words.append(_Word(start, done, lemma, token.get("upos") or "", verb))


def read_treebank(path: Path) -> list[_Text]:
    """Documents as their writers sent them."""
    texts = [_Text()]
    try:
        for sentence in conllu.parse(read_text(path)):
            opens = any(name.startswith("newdoc") for name in sentence.metadata)
            if opens or len(texts[-1].text) > _LONGEST_TEXT:
                texts.append(_Text())
            texts[-1].add(sentence)
    except ParseException as error:
        raise ResourceError(f"{path} is not CoNLL-U ({first_line(error)}). Mend it.") from error
    if not any(word and word.tag in _OPEN for text in texts for word in text.words):
        raise ResourceError(f"{path} has no universal tags. Give a tagged CoNLL-U file.")
    return [text for text in texts if text.text]


def _marks(
    text: _Text, answers: Sequence[Json], inventory: Inventory
) -> Iterator[tuple[str, bool]]:
    """For each word that is judged: the measure, and whether it counts there."""
    holder = {
        at: answer
        for answer in answers
        for span in answer.get("spans") or [answer]
        for at in range(span["start"], span["end"])
    }

    def sense_at(word: _Word | None) -> Json:
        return (holder.get(word.start, {}).get("sense") or {}) if word else {}

    for number, word in enumerate(text.words):
        if word is None or word.lemma in _NOT_JUDGED:
            continue
        sense, pos = sense_at(word), word.tag.lower()
        in_phrase = bool(sense) and (
            not sense["lemma"].isalpha()
            or len(holder[word.start]["text"]) > word.end - word.start + 1
        )
        if word.verb is not None:
            verb = text.words[word.verb] if word.verb < len(text.words) else None
            if verb and inventory.senses(phrase := f"{verb.lemma}_{word.lemma}", "verb"):
                kind = "adjacent" if number == word.verb + 1 else "split"
                joined = sense_at(verb).get("lemma", "").startswith(phrase)
                yield f"{kind} phrasal verbs joined", joined
        elif word.tag in _CLOSED:
            yield OVERANSWERED, bool(sense) and not in_phrase
        elif word.tag in _OPEN and word.lemma[1:].isalpha() and inventory.senses(word.lemma, pos):
            exact = (sense.get("lemma"), sense.get("pos")) == (word.lemma, pos)
            yield RIGHT, in_phrase or exact
            yield UNANSWERED, not sense


def treebank_scores(client: Client, path: Path, inventory: Inventory) -> Table:
    texts, found = read_treebank(path), defaultdict(list)
    with ThreadPoolExecutor(usable_cores()) as pool:
        answers = pool.map(lambda one: client.disambiguate({"text": one.text, "top_k": 1}), texts)
        for text, words in zip(
            texts, tqdm(answers, path.name, len(texts), mininterval=1), strict=True
        ):
            for measure, counts in _marks(text, words, inventory):
                found[measure].append(counts)
    return {
        measure: {"percent": percent(np.array(hits)), "of": len(hits)}
        for measure, hits in sorted(found.items())
    }
