"""What other taggers cost. The two BERTs have random weights, which run at the same speed."""

import importlib.util
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from metasense.store.encoder.hub import encoder_file
from metasense.store.encoder.pieces import PieceCutter
from metasense.store.errors import ResourceError
from metasense.store.io.raganato import Document
from metasense.store.lang.prose import PlainText
from metasense.store.senses.inventory import parse_pos

_VOCABULARY = "google-bert/bert-base-cased"
_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
}
_NLTK_POS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_PYWSD = """
import json, sys, time
from pywsd.lesk import simple_lesk

simple_lesk("He rowed to the bank.", "bank")
asked, started = json.load(sys.stdin), time.perf_counter()
chosen = [simple_lesk(text, lemma, pos) for text, lemma, pos in asked]
seconds = time.perf_counter() - started
print(json.dumps([[[lemma.key() for lemma in s.lemmas()] if s else [] for s in chosen], seconds]))
"""


def bert_seconds(calls: Sequence[Sequence[str]], device: str, *, large: bool) -> float:
    """Time transformers on each call's texts, as one padded batch."""
    import torch
    from transformers import BertConfig, BertModel

    cutter = PieceCutter(encoder_file(_VOCABULARY, None, "tokenizer.json"))
    model = BertModel(BertConfig(vocab_size=28_996, **(_LARGE if large else {}))).to(device).eval()

    def run(texts: Sequence[str]) -> None:
        rows = [
            torch.from_numpy(cutter.wrap(cutter.cut(PlainText.of(text)).ids[:510]))
            for text in texts
        ]
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)
        with torch.inference_mode():
            model(ids, attention_mask=ids > 0).last_hidden_state.cpu()

    run(calls[0])
    started = time.perf_counter()
    for texts in calls:
        run(texts)
    return time.perf_counter() - started


@contextmanager
def nltk_wordnet(wordnet: Path) -> Iterator[Any]:
    """NLTK's reader. It seeks by offset, so it gets a copy without carriage returns."""
    import nltk
    from nltk.corpus import wordnet as reader

    with tempfile.TemporaryDirectory() as root:
        (copy := Path(root, "corpora", "wordnet")).mkdir(parents=True)
        for path in filter(Path.is_file, wordnet.iterdir() if wordnet.is_dir() else ()):
            (copy / path.name).write_bytes(path.read_bytes().replace(b"\r", b""))
        if (copy / "lexnames").is_file():  # Otherwise NLTK's own copy has to do.
            nltk.data.path.insert(0, root)
        reader.synsets("bank")
        yield reader


def nltk_lesk(sentences: Sequence[Document], wordnet: Path) -> tuple[np.ndarray, float] | None:
    """Whether each answer is right, and the seconds taken; None without NLTK or its files."""
    if importlib.util.find_spec("nltk") is None or not (wordnet / "lexnames").is_file():
        return None
    from nltk.wsd import lesk

    with nltk_wordnet(wordnet) as reader:
        correct, started = [], time.perf_counter()
        for sentence in sentences:
            words = [sentence.text[token.start : token.end] for token in sentence.tokens]
            for token in sentence.tagged:
                senses = reader.synsets(token.lemma, _NLTK_POS[parse_pos(token.tag)])
                chosen = lesk(words, token.lemma, synsets=senses)
                correct.append(bool(chosen) and any(s.key() in token.keys for s in chosen.lemmas()))
        return np.array(correct), time.perf_counter() - started


def pywsd_lesk(sentences: Sequence[Document], python: Path) -> tuple[np.ndarray, float]:
    """The same of pywsd, whose requirements clash with ours."""
    tagged = [(sentence, token) for sentence in sentences for token in sentence.tagged]
    asked = [(s.text, token.lemma, _NLTK_POS[parse_pos(token.tag)]) for s, token in tagged]
    try:
        done = subprocess.run(
            [python, "-c", _PYWSD],
            input=json.dumps(asked),
            capture_output=True,
            text=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError) as error:
        cause = (getattr(error, "stderr", "") or str(error)).strip().rpartition("\n")[2]
        raise ResourceError(f"{python} cannot run pywsd ({cause}). Install it there.") from error
    keys, seconds = json.loads(done.stdout.splitlines()[-1])
    pairs = zip(tagged, keys, strict=True)
    return np.array([not set(own).isdisjoint(token.keys) for (_, token), own in pairs]), seconds
