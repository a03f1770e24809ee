"""The other languages of one model. Each part loads when it is first asked for."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from metasense.app.engine.encoder_start import start_encoder
from metasense.app.engine.once import Once
from metasense.app.engine.options import Options
from metasense.app.engine.question import check_text
from metasense.app.engine.reading.interpreter import Interpreter
from metasense.app.engine.reading.tagger import Tagger
from metasense.app.engine.results import Notice
from metasense.app.engine.scheduler import Scheduler
from metasense.app.engine.summary import LanguageInfo
from metasense.store.errors import InputError, require_extra
from metasense.store.format.contents import Store
from metasense.store.format.reader import Reader
from metasense.store.format.storage import bundled_model, bundled_reader
from metasense.store.languages.codes import ENGLISH, short_code
from metasense.store.languages.company import Company
from metasense.store.languages.files import files_of, find_languages
from metasense.store.languages.lexicon import ForeignInventory, ForeignLexicon, lemmatiser_of
from metasense.store.languages.space import for_translation, in_language
from metasense.store.languages.wordnets import ForeignWordnet, synset_id
from metasense.store.senses.lexicon import Lexicon
from metasense.store.senses.usage import offensive_translations

Part = TypeVar("Part")
_READER = "multilingual"


class Languages:
    def __init__(self, store: Store, options: Options, threads: int) -> None:
        self._store, self._options, self._threads = store, options, threads
        self._parts: dict[tuple[str, str], Once[Any]] = {}
        self._wordnets: dict[str, ForeignWordnet] = {}
        self._reading = Once(self._start_reader)

    def code(self, lang: str) -> str | None:
        """None for English. An unknown language is refused here, before any encoder is fetched."""
        check_text("A language", lang)
        if (code := short_code(lang)) == ENGLISH:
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
            if code == ENGLISH:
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

        code = self.code(lang) or ENGLISH
        return self._once("translations", code, make)

    def lexicon(self, code: str) -> ForeignLexicon:
        def make() -> ForeignLexicon:
            inventory = ForeignInventory.of(self._wordnet(code), self._store.space.inventory, code)
            return ForeignLexicon(inventory, lemmatiser_of(code))

        return self._once("lexicon", code, make)

    def _start_reader(self) -> tuple[Reader, Scheduler]:
        if not self._store.space.inventory.first_own:
            raise InputError("This store has no WordNet senses, so it reads only English.")
        reader = self._store.readers.get(_READER)
        reader = reader or bundled_reader(bundled_model(_READER), self._store.space)
        # An encoder that the user named is the English one.
        options = replace(self._options, encoder=None)
        scheduler = start_encoder(reader, options, self._threads, None, offer_fast=False)
        return for_translation(reader), scheduler

    def interpreter(self, code: str | None) -> Interpreter:
        """English has one here too, for comparing with another language."""
        return self._once("interpreter", code or ENGLISH, partial(self._interpreter, code))

    def _interpreter(self, code: str | None) -> Interpreter:
        space, (reader, scheduler) = self._store.space, self._reading()
        if code is None:
            english = Lexicon(space.inventory)
            return Interpreter(Tagger(space, reader, english, scheduler), lambda *_: [])
        lexicon = self.lexicon(code)
        space, reader = in_language(lexicon.inventory, space, reader)
        tagger = Tagger(space, reader, lexicon, scheduler, Company(lexicon, space.vectors))

        def notices(_: str, has_targets: bool) -> list[Notice]:
            if lexicon.lemmatiser:
                return []
            if not has_targets:
                require_extra("languages", "Raw text in another language", "simplemma")
            message = f"{code!r} has no lemmatiser here, so inflected words need their `lemma`."
            return [Notice(code="no_lemmatiser", message=message)]

        return Interpreter(tagger, notices, lexicon.inventory.english_rows)
