"""The other languages of one model. Each part loads when it is first asked for."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import lru_cache, partial
from typing import Any, TypeVar

from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.encoder_start import start_encoder
from metasense.app.engine.once import Once
from metasense.app.engine.options import Options
from metasense.app.engine.results import Notice
from metasense.app.engine.scheduler import Scheduler
from metasense.app.engine.summary import LanguageInfo
from metasense.app.engine.translations import Translations
from metasense.store.errors import InputError, ResourceError, require_extra
from metasense.store.format.contents import Store
from metasense.store.format.storage import bundled_model, bundled_reader
from metasense.store.lang.codes import ENGLISH_CODE, short_code
from metasense.store.lang.foreign import foreign_lexicon, morphology_of
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.morphology import Morphology, is_installed
from metasense.store.lang.wordnet_files import fetch_language, find_languages, published_languages
from metasense.store.lang.wordnets import CORE_LANGUAGES, ForeignWordnet
from metasense.store.pipeline.pipeline import Pipeline
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.request import check_text
from metasense.store.pipeline.translation import by_synset, for_translation

logger = logging.getLogger("metasense")
Part = TypeVar("Part")
_READER = "multilingual"
_MOST_LOADED = 12


class Languages:
    def __init__(
        self,
        store: Store,
        options: Options,
        threads: int,
        english: Callable[[], Lexicon],
        catalogue: Callable[[], Catalogue],
    ) -> None:
        self._english, self._catalogue = english, catalogue
        self._store, self._options, self._threads = store, options, threads
        #: Each language's parts by name. The language that was asked for longest ago is dropped.
        self._parts_of = lru_cache(_MOST_LOADED)(lambda _: dict[str, Once[Any]]())
        self._extents: dict[tuple[str, int], LanguageInfo] = {}
        self._by_synset = Once(lambda: by_synset(store.space, self._reading()[0]))
        self._files = Once(lambda: find_languages(options.languages))
        self._reading = Once(self._start_reader)

    def code(self, lang: str) -> str | None:
        """None for English. An unknown language is refused here, before any encoder is fetched."""
        check_text("A language", lang)
        if (code := short_code(lang)) == ENGLISH_CODE:
            return None
        if code not in published_languages() and code not in self._files():
            known = sorted({ENGLISH_CODE, *self._files(), *published_languages()})
            raise InputError(
                f"There is no wordnet for the language {code[:20]!r}. Choose one of "
                f"{', '.join(known)}, or name a folder that holds its file with --languages."
            )
        return code

    def _once(self, name: str, code: str, make: Callable[[], Part]) -> Part:
        part: Part = self._parts_of(code).setdefault(name, Once(make))()
        return part

    def _wordnet(self, code: str, *, may_fetch: bool) -> ForeignWordnet:
        """A language of the bundled lexicon does without the files that cannot be fetched."""
        found = find_languages(self._options.languages)
        if may_fetch and code not in found:
            try:
                fetch_language(code)
            except ResourceError as error:
                if code not in CORE_LANGUAGES:
                    raise
                logger.warning("%s The bundled lexicon is used alone.", error)
            found = find_languages(self._options.languages)
        return ForeignWordnet(code, found.get(code, []))

    def check_folder(self) -> None:
        self._files()

    def listing(self) -> dict[str, LanguageInfo]:
        """Describe the languages that need no download."""
        found, listed = find_languages(self._options.languages), {}
        for code in sorted({*found, *CORE_LANGUAGES}):
            files = found.get(code, [])
            if (key := (code, len(files))) not in self._extents:
                self._extents[key] = LanguageInfo(**asdict(ForeignWordnet(code, files).extent))
            listed[code] = self._extents[key]
        return listed

    def catalogue(self, lang: str) -> Catalogue:
        """Return the catalogue that gives each sense its words in this language."""
        inventory, code = self._store.space.inventory, self.code(lang)

        def make() -> Catalogue:
            words = self._wordnet(code, may_fetch=code not in CORE_LANGUAGES).lemmas if code else {}
            return self._catalogue().translating(
                Translations(inventory, code or ENGLISH_CODE, words)
            )

        return self._once("catalogue", code or ENGLISH_CODE, make)

    def lexicon(self, code: str) -> Lexicon:
        def make() -> Lexicon:
            wordnet, english = self._wordnet(code, may_fetch=True), self._store.space.inventory
            return foreign_lexicon(wordnet, english, code, self._morphology(code))

        return self._once("lexicon", code, make)

    def _morphology(self, code: str) -> Morphology:
        return self._once("morphology", code, partial(morphology_of, code))

    def warnings(self, code: str, *, has_targets: bool) -> list[Notice]:
        """Say so if a language has no lemmatiser. Raw text is refused if the extra is missing."""
        if (morphology := self._morphology(code)).has_lemmatiser:
            return []
        if not has_targets:
            require_extra("languages", "Raw text in another language", "simplemma")
        message = f"{code!r} has no lemmatiser here, so inflected words need their `lemma`."
        if not is_installed(*morphology.packages):
            message += f' To get one, run pip install ".[{morphology.extra}]" in a clone.'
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
            space, reader = self._by_synset()
        lexicon = self.lexicon(code) if code else self._english()
        return Pipeline(space, reader, lexicon, scheduler.encoder.cutter, scheduler.encode)
