"""The other languages of one model. Each part loads when it is first asked for."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from metasense.app.engine.encoder_start import start_encoder
from metasense.app.engine.once import Once
from metasense.app.engine.options import Options
from metasense.app.engine.results import Notice
from metasense.app.engine.scheduler import Scheduler
from metasense.app.engine.summary import LanguageInfo
from metasense.store.errors import InputError, require_extra
from metasense.store.format.contents import Store
from metasense.store.format.storage import bundled_model, bundled_reader
from metasense.store.lang.codes import ENGLISH_CODE, short_code
from metasense.store.lang.foreign import Lemmatiser, foreign_lexicon, lemmatiser_of
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.wordnet_files import files_of, find_languages
from metasense.store.lang.wordnets import ForeignWordnet, synset_id
from metasense.store.pipeline.pipeline import Pipeline
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.request import check_text
from metasense.store.pipeline.translation import by_synset, for_translation
from metasense.store.senses.usage import offensive_translations

Part = TypeVar("Part")
_READER = "multilingual"


class Languages:
    def __init__(
        self, store: Store, options: Options, threads: int, english: Callable[[], Lexicon]
    ) -> None:
        self._english = english
        self._store, self._options, self._threads = store, options, threads
        self._parts: dict[tuple[str, str], Once[Any]] = {}
        self._wordnets: dict[str, ForeignWordnet] = {}
        self._reading = Once(self._start_reader)

    def code(self, lang: str) -> str | None:
        """None for English. An unknown language is refused here, before any encoder is fetched."""
        check_text("A language", lang)
        if (code := short_code(lang)) == ENGLISH_CODE:
            return None
        self._wordnet(code)
        return code

    def _once(self, name: str, code: str, make: Callable[[], Part]) -> Part:
        part: Part = self._parts.setdefault((name, code), Once(make))()
        return part

    def _wordnet(self, code: str) -> ForeignWordnet:
        if code not in self._wordnets:
            self._wordnets.setdefault(code, ForeignWordnet(files_of(code, self._options.languages)))
        return self._wordnets[code]

    def check_folder(self) -> None:
        find_languages(self._options.languages)

    def listing(self) -> dict[str, LanguageInfo]:
        """Of the languages whose files are on this machine."""
        found = find_languages(self._options.languages)
        return {code: LanguageInfo(**asdict(self._wordnet(code).extent)) for code in found}

    def translations(self, lang: str) -> dict[str, list[str]]:
        """Return each synset's words in a language. A neutral synset is given no slur."""
        inventory = self._store.space.inventory

        def make() -> dict[str, list[str]]:
            synsets = inventory.synset_to_rows
            if code == ENGLISH_CODE:
                forms = [form.replace("_", " ") for form in inventory.forms]
                words = {synset: [forms[row] for row in rows] for synset, rows in synsets.items()}
                # A synset that has only slurs keeps them.
                rows = np.flatnonzero(inventory.is_offensive).tolist()
                slurs = {
                    (inventory.synsets[row], forms[row])
                    for row in rows
                    if inventory.neutral_synonym(row) != row
                }
            else:
                lemmas, slurs = self._wordnet(code).lemmas, offensive_translations(code)
                words = {s: lemmas[synset_id(s)] for s in synsets if synset_id(s) in lemmas}
            for synset, slur in slurs:
                words[synset] = [word for word in words.get(synset, ()) if word != slur]
            return words

        code = self.code(lang) or ENGLISH_CODE
        return self._once("translations", code, make)

    def lexicon(self, code: str) -> Lexicon:
        inventory = self._store.space.inventory
        make = partial(foreign_lexicon, self._wordnet(code), inventory, code)
        return self._once("lexicon", code, lambda: make(self._lemmatiser(code)))

    def _lemmatiser(self, code: str) -> Lemmatiser | None:
        return self._once("lemmatiser", code, partial(lemmatiser_of, code))

    def warnings(self, code: str, *, has_targets: bool) -> list[Notice]:
        """Say so if a language has no lemmatiser. Raw text is refused if the extra is missing."""
        if self._lemmatiser(code):
            return []
        if not has_targets:
            require_extra("languages", "Raw text in another language", "simplemma")
        message = f"{code!r} has no lemmatiser here, so inflected words need their `lemma`."
        return [Notice(code="no_lemmatiser", message=message)]

    def _start_reader(self) -> tuple[Reader, Scheduler]:
        if not self._store.space.inventory.first_own:
            raise InputError("This store has no WordNet senses, so it reads only English.")
        reader = self._store.readers.get(_READER)
        reader = reader or bundled_reader(bundled_model(_READER), self._store.space)
        # An encoder that the user named is the English one.
        options = replace(self._options, encoder=None)
        scheduler = start_encoder(reader, options, self._threads, None, offer_fast=False)
        return for_translation(reader), scheduler

    def scheduler(self) -> Scheduler:
        return self._reading()[1]

    def pipeline(self, code: str | None) -> Pipeline:
        """English has one here too, for comparing with another language."""
        return self._once("pipeline", code or ENGLISH_CODE, partial(self._pipeline, code))

    def _pipeline(self, code: str | None) -> Pipeline:
        space, (reader, scheduler) = self._store.space, self._reading()
        if code:
            space, reader = self._once("by synset", "", partial(by_synset, space, reader))
        lexicon = self.lexicon(code) if code else self._english()
        return Pipeline(space, reader, lexicon, scheduler.encoder.cutter, scheduler.encode)
