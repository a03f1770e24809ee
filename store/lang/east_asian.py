"""The words of Chinese and Japanese, which are written with no spaces."""

import threading
from collections.abc import Iterator
from typing import Any

from metasense.store.lang.language import BaseForm
from metasense.store.lang.morphology import IsWord, Morphology, Segment, is_installed
from metasense.store.lang.prose import Role

#: The analysers refuse longer texts, and no sentence has so long a run.
_LONGEST_RUN = 2000


class Chinese(Morphology):
    """Both scripts are looked up as the simplified one."""

    packages = ("opencc", "rjieba")
    _NAMES = frozenset({"nr", "nrt", "nrfg", "ns", "nt"})

    def __init__(self, code: str) -> None:
        self._simplifier: Any = None
        if is_installed(*self.packages):
            import opencc

            self._simplifier = opencc.OpenCC("t2s")
        super().__init__(code)

    @property
    def has_lemmatiser(self) -> bool:
        return self._simplifier is not None

    def _simplified(self, text: str) -> str:
        if self._simplifier is None or not text.isprintable():
            return text
        simplified: str = self._simplifier.convert(text)
        return simplified if len(simplified) == len(text) else text

    def fold(self, text: str) -> str:
        return self._simplified(super().fold(text))

    def cite(self, lemma: str, written: str) -> str:
        """A word does not inflect, so it is its own lemma, in its own script."""
        return written if written != lemma and self.fold(written) == self.fold(lemma) else lemma

    def segments(self, text: str, is_word: IsWord) -> list[Segment]:
        if self._simplifier is None:
            return super().segments(text, is_word)
        import rjieba

        found, start = [], 0
        for word, tag in rjieba.tag(self._simplified(text), False):
            own = text[start : start + len(word)]
            # A word that the lexicon lacks is mostly made of words that it has.
            is_whole = is_word(own) or tag in self._NAMES or self.role(own) is not Role.CONTENT
            parts = [Segment(0, len(own), own)] if is_whole else super().segments(own, is_word)
            found += [
                part._replace(start=start + part.start, end=start + part.end) for part in parts
            ]
            start += len(word)
        return found


class Japanese(Morphology):
    extra, packages = "japanese", ("sudachipy", "sudachidict_small")
    _CONTENT = frozenset({"名詞", "動詞", "形容詞", "形状詞", "副詞"})
    _OF_A_COMPOUND = frozenset({"名詞", "形状詞", "接頭辞", "接尾辞", "動詞", "形容詞"})
    _MOST_PARTS = 4

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self._tokeniser: Any = None
        self._lock = threading.Lock()
        if is_installed(*self.packages):
            import sudachipy

            self._tokeniser = sudachipy.Dictionary(dict="small").tokenizer()

    @property
    def has_lemmatiser(self) -> bool:
        return self._tokeniser is not None

    def _morphemes(self, text: str) -> list[Any]:
        with self._lock:
            return list(self._tokeniser.tokenize(text))

    def role(self, form: str) -> Role:
        role = super().role(form)
        return Role.CONTENT if role is Role.EITHER and self._tokeniser else role

    def readings(self, written: str, is_word: IsWord) -> Iterator[BaseForm]:
        forms = [written]
        if self._tokeniser and written.isprintable() and 0 < len(written) <= _LONGEST_RUN:
            first, *others = self._morphemes(written)
            if not others or not is_word(written):
                forms = [first.normalized_form(), written, first.dictionary_form()]
        yield from ((form, None) for form in forms)

    def _compound(self, parts: list[Any], is_word: IsWord) -> Segment | None:
        """Join morphemes that spell a lemma, as a noun and する may."""
        if all(part.part_of_speech()[0] in self._OF_A_COMPOUND for part in parts):
            opening = "".join(part.surface() for part in parts[:-1])
            if is_word(form := opening + parts[-1].dictionary_form()):
                return Segment(parts[0].begin(), parts[-1].end(), form, Role.CONTENT)
        return None

    def _segments(self, text: str, is_word: IsWord) -> Iterator[Segment]:
        morphemes, at = self._morphemes(text), 0
        while at < len(morphemes):
            one, sizes = morphemes[at], range(min(self._MOST_PARTS, len(morphemes) - at), 1, -1)
            joined = ((n, self._compound(morphemes[at : at + n], is_word)) for n in sizes)
            size, segment = next((pair for pair in joined if pair[1]), (1, None))
            kind, detail, *_ = one.part_of_speech()
            role = Role.CONTENT if kind in self._CONTENT else Role.FUNCTION_WORD
            if kind in ("接尾辞", "接頭辞", "連体詞") or detail == "非自立可能":
                role = Role.EITHER
            usual = one.normalized_form()
            form = usual if is_word(usual) else one.dictionary_form()
            yield segment or Segment(one.begin(), one.end(), form, role)
            at += size

    def segments(self, text: str, is_word: IsWord) -> list[Segment]:
        if self._tokeniser is None:
            return super().segments(text, is_word)
        return [
            segment._replace(start=first + segment.start, end=first + segment.end)
            for first in range(0, len(text), _LONGEST_RUN)
            for segment in self._segments(text[first : first + _LONGEST_RUN], is_word)
            if segment.end > segment.start
        ]
