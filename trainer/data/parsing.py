"""Have a spaCy pipeline label untagged text, so that our heads can learn from it."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from tqdm import tqdm

from metasense.store.errors import ResourceError, first_line, require_extra
from metasense.store.io.files import cache_folder, read_cached, write_cached
from metasense.store.io.raganato import Document

if TYPE_CHECKING:
    from spacy.language import Language


class Parse(NamedTuple):
    """What the pipeline says of one token."""

    universal_tag: str
    penn_tag: str
    relation: str
    #: The index of the token that it depends on.
    head: int
    entity: str
    lemma: str


def has_bfloat16(device: str = "cpu") -> bool:
    """Without the device's own instructions, bfloat16 is slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


class Parser:
    """Keeps each document's labels in the cache, and loads the pipeline only for new ones."""

    def __init__(self, pipeline: str) -> None:
        self._pipeline = pipeline

    @property
    def is_installed(self) -> bool:
        return (
            Path(self._pipeline).is_dir() or find_spec(self._pipeline.replace(".", "_")) is not None
        )

    @cached_property
    def _language(self) -> "Language":
        require_extra("spacy", "Labelling modern text", "spacy")
        import spacy

        try:
            return spacy.load(self._pipeline)
        except (OSError, ValueError) as error:
            raise ResourceError(
                f"Cannot load the spaCy pipeline {self._pipeline} ({first_line(error)}). "
                f"Install it with `python -m spacy download {self._pipeline}`."
            ) from error

    def parse_all(self, documents: Sequence[Document]) -> list[list[Parse]]:
        return list(map(self.parse, tqdm(documents, "Labelling modern text", mininterval=1)))

    def parse(self, document: Document) -> list[Parse]:
        text, starts = document.text, set(document.sentence_starts)
        tokens = {
            "words": [text[token.start : token.end] for token in document.tokens],
            "spaces": [text[token.end : token.end + 1].isspace() for token in document.tokens],
            "sent_starts": [token.start in starts or None for token in document.tokens],
        }
        inputs = json.dumps([Path(self._pipeline).name, tokens]).encode()
        path = cache_folder() / "parses" / f"{hashlib.sha256(inputs).hexdigest()[:32]}.json"
        if (content := read_cached(path)) is None:
            content = json.dumps(self._labels(tokens)).encode()
            write_cached(path, content)
        return [Parse(*labels) for labels in json.loads(content)]

    def _labels(self, tokens: dict[str, Any]) -> list[Parse]:
        language = self._language
        from spacy.tokens import Doc

        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
            parsed = language(Doc(language.vocab, **tokens))
        return [Parse(t.pos_, t.tag_, t.dep_, t.head.i, t.ent_type_, t.lemma_) for t in parsed]
