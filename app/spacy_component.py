"""The spaCy component `metasense`, which sets `token._.sense`. spaCy finds it by entry point."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from metasense.app.engine.model import Model
from metasense.app.engine.options import Options
from metasense.app.engine.results import ScoredSense
from metasense.app.engine.targets import LONGEST_WORD, Target
from metasense.store.format.storage import BUNDLED_STORE
from metasense.store.senses.lexicon import fold
from metasense.store.text.version1 import WORD

_OPEN_CLASSES = frozenset({"NOUN", "VERB", "ADJ", "ADV"})


def _sense(token: Token) -> ScoredSense | None:
    fields = token._.sense_fields
    return ScoredSense(**fields) if fields else None


def _add_extensions() -> None:
    # spaCy moves a stored extension with its token through slices, joins and merges. It holds
    # plain data, so that a Doc can be saved and sent between processes.
    Token.set_extension("sense_fields", default=None, force=True)
    Token.set_extension("sense", getter=_sense, force=True)


class SenseComponent:
    def __init__(self, store: str | None, min_confidence: float) -> None:
        self._model = Model(Options(Path(store) if store else BUNDLED_STORE))
        self._min_confidence = min_confidence

    def _target(self, token: Token) -> Target:
        """spaCy's lemma is used where WordNet has it, and otherwise ours."""
        known = any(
            s.lemma == fold(token.lemma_) for s in self._model.senses(token.lemma_, token.pos_)
        )
        end = token.idx + len(token)
        lemma = token.lemma_ if known else token.text
        return Target(start=token.idx, end=end, lemma=lemma, pos=token.pos_)

    def __call__(self, doc: Doc) -> Doc:
        """Without tags, words are found as in raw text; a phrase's tokens all get its sense."""
        targets = None
        if doc.has_annotation("POS"):
            open_class = (t for t in doc if t.pos_ in _OPEN_CLASSES and len(t) <= LONGEST_WORD)
            targets = [self._target(token) for token in open_class if WORD.search(token.text)]
        words = self._model.disambiguate(
            doc.text, targets, top_k=1, min_confidence=self._min_confidence
        )
        for token in doc:
            token._.sense_fields = None
        for word in words:
            fields = word.model_dump(mode="json", exclude={"alternatives"})
            for span in fields.get("spans") or [fields]:
                tokens = doc.char_span(span["start"], span["end"], alignment_mode="contract")
                for token in tokens or ():
                    token._.sense_fields = fields["sense"]
        return doc

    def pipe(self, docs: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        return self._model.map(self, docs)


@Language.factory(
    "metasense", assigns=["token._.sense"], default_config={"store": None, "min_confidence": 0.0}
)
def make_component(
    nlp: Language, name: str, store: str | None, min_confidence: float
) -> SenseComponent:
    _add_extensions()
    return SenseComponent(store, min_confidence)
