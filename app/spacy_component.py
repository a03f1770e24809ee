"""The spaCy component `metasense`, which sets `token._.sense`. spaCy finds it by entry point."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from metasense.app.engine.model import Model
from metasense.app.engine.options import Options, store_of
from metasense.app.engine.reading.targets import LONGEST_WORD, Target
from metasense.app.engine.results import ScoredSense
from metasense.store.senses.lexicon import fold
from metasense.store.text.prose import WORD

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
    def __init__(self, model: Model, asked: dict[str, Any]) -> None:
        self._model = model
        self._asked = asked

    def _target(self, token: Token) -> Target:
        """spaCy's lemma is used where the wordnet has it, and otherwise ours."""
        asked = {name: self._asked[name] for name in ("lang", "modern")}
        senses = self._model.senses(token.lemma_, token.pos_, **asked)
        # In another language a sense's own lemma is an English one.
        known = any(asked["lang"] or sense.lemma == fold(token.lemma_) for sense in senses)
        end = token.idx + len(token)
        lemma = token.lemma_ if known else token.text
        return Target(start=token.idx, end=end, lemma=lemma, pos=token.pos_)

    def __call__(self, doc: Doc) -> Doc:
        """Without tags, words are found as in raw text; a phrase's tokens all get its sense."""
        targets = None
        if doc.has_annotation("POS"):
            open_class = (t for t in doc if t.pos_ in _OPEN_CLASSES and len(t) <= LONGEST_WORD)
            targets = [self._target(token) for token in open_class if WORD.search(token.text)]
        words = self._model.disambiguate(doc.text, targets, top_k=1, **self._asked)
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
    "metasense",
    assigns=["token._.sense"],
    default_config={
        **dict.fromkeys(["store", "model", "languages", "lang", "translate"]),
        "min_confidence": 0.0,
        "prior": 1.0,
        "modern": False,
    },
)
def make_component(
    nlp: Language,
    name: str,
    store: str | None,
    model: str | None,
    languages: str | None,
    lang: str | None,
    translate: str | None,
    min_confidence: float,
    prior: float,
    modern: bool,
) -> SenseComponent:
    """`lang` is the pipeline's own language unless it is given."""
    _add_extensions()
    folder = Path(languages) if languages else None
    options = Options(store_of(store or None, model), model=model, languages=folder)
    lang = lang or (None if nlp.lang in ("en", "xx") else nlp.lang)
    asked = {"min_confidence": min_confidence, "prior": prior, "modern": modern}
    return SenseComponent(Model(options), asked | {"lang": lang, "translate": translate})
