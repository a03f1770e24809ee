"""The spaCy component `metasense`, which sets `token._.sense`. spaCy finds it by entry point."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token

from metasense.app.engine.answer import Answer
from metasense.app.engine.model import Model, engine_of
from metasense.app.engine.options import Options, store_of
from metasense.app.engine.results import ScoredSense
from metasense.store.errors import MetaSenseError
from metasense.store.lang.english import fold
from metasense.store.lang.prose import WORD
from metasense.store.pipeline.request import Question, Request
from metasense.store.pipeline.targets import LONGEST_WORD, Target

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
    def __init__(self, model: Model, question: Question) -> None:
        self._model = model
        self._question = question

    def _target(self, token: Token) -> Target:
        """spaCy's lemma is used where the wordnet has it, and otherwise ours."""
        lang, modern = self._question.lang, self._question.modern
        senses = self._model.senses(token.lemma_, token.pos_, lang=lang, modern=modern)
        # In another language a sense's own lemma is an English one.
        known = any(lang or sense.lemma == fold(token.lemma_) for sense in senses)
        end = token.idx + len(token)
        lemma = token.lemma_ if known else token.text
        return Target(start=token.idx, end=end, lemma=lemma, pos=token.pos_)

    def _request(self, doc: Doc) -> Request:
        """Without tags, words are found as in raw text."""
        targets = None
        if doc.has_annotation("POS"):
            open_class = (t for t in doc if t.pos_ in _OPEN_CLASSES and len(t) <= LONGEST_WORD)
            targets = [self._target(token) for token in open_class if WORD.search(token.text)]
        return Request(doc.text, targets, self._question)

    def __call__(self, doc: Doc) -> Doc:
        return _annotated(doc, *engine_of(self._model).answer([self._request(doc)]))

    def pipe(self, docs: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        docs, ahead = tee(docs)
        return map(_annotated, docs, engine_of(self._model).stream(map(self._request, ahead)))


def _annotated(doc: Doc, answer: Answer | MetaSenseError) -> Doc:
    """Give each token its sense. All the tokens of a phrase get the phrase's."""
    if isinstance(answer, MetaSenseError):
        raise answer
    for token in doc:
        token._.sense_fields = None
    for word in answer.words():
        for span in word.spans:
            for token in doc.char_span(span.start, span.end, alignment_mode="contract") or ():
                token._.sense_fields = word.sense and word.sense.model_dump(mode="json")
    return doc


@Language.factory(
    "metasense",
    assigns=["token._.sense"],
    default_config={
        **dict.fromkeys(["store", "model", "languages", "lang", "translate"]),
        "min_confidence": 0.0,
        "prior": 1.0,
        "modern": True,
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
    question = Question(1, min_confidence, prior, modern=modern, lang=lang, translate=translate)
    return SenseComponent(Model(options), question)
