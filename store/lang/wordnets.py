"""Join every lexicon of a language: the bundled one, its wordnets and Wiktionary's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import READ_FAULTS
from metasense.store.io.lmf import is_lmf, read_lmf
from metasense.store.lang.codes import short_code
from metasense.store.lang.wordnet_files import File
from metasense.store.senses.bundled import table_rows
from metasense.store.senses.ili import synset_of

#: The languages of the bundled lexicon, in the order of its columns.
CORE_LANGUAGES = ("es", "fr", "de", "pt", "it", "ru", "zh", "ja")
_CORE_LICENCE = "Apache-2.0"
_LEMMA = re.compile(r"(?m)^(\d{8})-([nvasr])\t(?:\w+:)?lemma(:brokenplural)?\t *([^\t\r\n]*[^\s])")
#: What the files write beside a word: a Chinese particle, a gap in the lexicon, an approximate
#: match in Hebrew, a note or a pronoun in brackets, doubt, and the "+" of a Japanese verb.
_MARKS = re.compile(r"\+\w$|^(?:PSEUDO)?GAP!$|^!|\[[^\]]*\]|\([^)]*\)|\?$|\+(?=する)")
_BETWEEN_WORDS = re.compile(r"\||(?<!\d)[,，]")


def _text(file: File) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except (*READ_FAULTS, UnicodeDecodeError) as error:
        raise ResourceError(
            f"Cannot read {file} as UTF-8 text ({first_line(error)}). Fetch it again."
        ) from error


def _words_in(written: str) -> list[str]:
    if written.isalpha():
        return [written]
    words = _BETWEEN_WORDS.split(written.replace("_", " "))
    return list(filter(None, (" ".join(_MARKS.sub("", word.strip()).split()) for word in words)))


@dataclass(frozen=True)
class Extent:
    lemmas: int
    senses: int
    licence: str


class ForeignWordnet:
    """Synsets are named by WordNet 3.0's ids, with satellites as adjectives, or by modern ids."""

    def __init__(self, code: str, files: Sequence[File]) -> None:
        self._code, self._files = code, files
        self._licences = [_CORE_LICENCE] * (code in CORE_LANGUAGES)
        #: Irregular forms that the files list, with their lemmas. `lemmas` fills it.
        self.irregular: dict[str, list[str]] = defaultdict(list)

    @cached_property
    def core(self) -> dict[str, list[str]]:
        """The bundled lexicon's words for each synset, best first."""
        if self._code not in CORE_LANGUAGES:
            return {}
        column = 1 + CORE_LANGUAGES.index(self._code)
        return {r[0]: r[column].split("; ") for r in table_rows("lexicon.tsv") if r[column]}

    def _of_table(self, file: File) -> Iterator[tuple[str, str]]:
        text, lemma = _text(file), ""
        if text.startswith("#"):  # The first line ends in the licence.
            self._licences.append(text.partition("\n")[0].rpartition("\t")[2].strip())
        for offset, kind, is_plural, written in _LEMMA.findall(text):
            for word in _words_in(written):
                if is_plural:
                    self.irregular[word].append(lemma)
                else:
                    yield f"{offset}-{kind.replace('s', 'a')}", (lemma := word)

    def _of_lmf(self, path: Path) -> Iterator[tuple[str, str]]:
        senses, synsets = list[tuple[str, str]](), dict[str, str]()
        for header, part in read_lmf(path):
            if (ili := re.fullmatch(r"i(\d{1,6})", part.get("ili", ""))) and (
                synset := synset_of(int(ili[1]))
            ):
                synsets[part.get("id", "")] = synset
            lemma = part.find("Lemma")
            if lemma is not None and short_code(header.language) == self._code:
                self._licences += [header.licence] * (header.licence not in self._licences)
                word = lemma.get("writtenForm", "")
                senses += [(sense.get("synset", ""), word) for sense in part.iterfind("Sense")]
                for form in part.iterfind("Form"):
                    self.irregular[form.get("writtenForm", "")].append(word)
        return (
            (synsets[s], word) for s, text in senses if s in synsets for word in _words_in(text)
        )

    @cached_property
    def lemmas(self) -> dict[str, list[str]]:
        """Each synset's words, best first: ours, then those that more of the files agree on."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for file in self._files:
            path = file if isinstance(file, Path) and is_lmf(file) else None
            for synset, word in dict.fromkeys(self._of_lmf(path) if path else self._of_table(file)):
                votes[synset][word] += 1
        if self._files and not votes:
            raise ResourceError(
                f"{self._files[0]} holds no lemmas of WordNet's synsets. Fetch it again."
            )
        common, found = {word for words in self.core.values() for word in words}, dict(self.core)
        for synset, counts in votes.items():
            ranks = {word: (-n, word not in common, " " in word) for word, n in counts.items()}
            others = sorted(ranks, key=ranks.__getitem__)
            found[synset] = list(dict.fromkeys([*found.get(synset, ()), *others]))
        return found

    @property
    def extent(self) -> Extent:
        words = [word for own in self.lemmas.values() for word in own]
        return Extent(len(set(words)), len(words), "; ".join(dict.fromkeys(self._licences)))
