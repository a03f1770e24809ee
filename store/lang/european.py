"""The morphology of German, Russian and four Romance languages."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from metasense.store.lang.language import BaseForm
from metasense.store.lang.morphology import IsWord, Morphology, is_installed
from metasense.store.lang.prose import Role
from metasense.store.senses.inventory import Pos, parse_pos

#: simplemma gives one reading of a form. These endings give the others, as "ending>replacement".
_ENDINGS: dict[str, dict[Pos, str]] = {
    "es": {
        "noun": "s> es> ces>z ones>ón a>o as>o ora>or",
        "adj": "s> es> ces>z a>o as>o ora>or oras>or",
        "verb": "o>ar a>ar as>ar e>ar o>er e>er o>ir e>ir ado>ar ada>ar ados>ar adas>ar ido>er "
        "ida>er idos>er idas>er ido>ir ida>ir idos>ir idas>ir",
    },
    "pt": {
        "noun": "s> es> ões>ão ais>al ns>m a>o as>o ora>or",
        "adj": "s> es> ais>al eis>el a>o as>o ora>or",
        "verb": "o>ar a>ar as>ar e>ar o>er e>er o>ir e>ir ado>ar ada>ar ados>ar adas>ar ido>er "
        "ida>er idos>er idas>er ido>ir ida>ir idos>ir idas>ir",
    },
    "it": {
        "noun": "i>o i>e i>a e>a chi>co che>ca ghi>go ghe>ga i>io",
        "adj": "a>o i>o e>o i>e chi>co che>co ghi>go ghe>go i>io",
        "verb": "o>are a>are i>are o>ere e>ere o>ire e>ire ato>are ata>are ati>are ate>are "
        "uto>ere uta>ere ito>ire ita>ire iti>ire ite>ire",
    },
    "fr": {
        "noun": "s> x> aux>al",
        "adj": "s> e> es> aux>al",
        "verb": "e>er es>er ent>er é>er ée>er és>er ées>er ant>er it>ire is>ir i>ir ie>ir",
    },
    "de": {
        "noun": "s> es> e> en> n> ern> er>",
        "adj": "e> en> er> es> em>",
        "verb": "e>en t>en et>en te>en ten>en end>en ende>en enden>en",
    },
}
_PRONOUNS_AFTER = {
    "es": re.compile(r"(?<=..[aeiorn])(?:me|te|se|nos|os|l[aeo]s?){1,2}$"),
    "it": re.compile(r"(?<=..[aeior])(?:[mtscv][ie]|glie|gli|l[aeio]|ne){1,2}$"),
}
#: How a reflexive verb is listed. It is found by its plain form, since the pronoun moves.
_REFLEXIVE = {
    "es": (re.compile(r"(?<=[aeií]r)se\b"), ""),
    "pt": (re.compile(r"(?<=r)-se\b"), ""),
    "it": (re.compile(r"(?<=[aei]r)si\b"), "e"),
    "fr": (re.compile(r"^(?:se |s['’])"), ""),
    "de": (re.compile(r"^sich "), ""),
}
_UNSTRESSED = str.maketrans("áéíóú", "aeiou")
_SHORTEST_STEM = 3
#: Common forms of strong verbs that simplemma takes only for other words.
_GERMAN_VERBS = {
    "biss": "beißen",
    "brach": "brechen",
    "floss": "fließen",
    "riss": "reißen",
    "stand": "stehen",
    "wog": "wiegen",
    "fällt": "fallen",
    "gefällt": "gefallen",
    "geboten": "bieten",
    "misst": "messen",
}
_GERMAN_PREFIXES = """
    ab an auf aus auseinander bei bekannt bereit dar dazu durch ein entgegen fern fest
    fort frei gegenüber heim her heran herauf heraus herbei herein herum herunter hervor hin hinauf
    hinaus hinein hinunter hinzu hoch kennen los mit nach nahe nieder raus rein statt teil über um
    unter voran voraus vorbei vor wahr weg weiter wieder zu zurecht zurück zusammen"""


class European(Morphology):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        self._code = code
        self._endings = [
            (*rule.split(">"), pos)
            for pos, rules in _ENDINGS[code].items()
            for rule in rules.split()
        ]
        self.prefixes = frozenset(_GERMAN_PREFIXES.split() if code == "de" else ())

    def _bases(self, written: str) -> list[BaseForm]:
        lower = written.lower()
        stems = (
            (lower.removesuffix(old) + new, parse_pos(pos))
            for old, new, pos in self._endings
            if lower.endswith(old) and len(lower) - len(old) >= _SHORTEST_STEM
        )
        return [*((base, None) for base in [*self.dictionary_forms(written), written]), *stems]

    def readings(self, written: str, is_word: IsWord) -> Iterator[BaseForm]:
        bases, pronouns = self._bases(written), _PRONOUNS_AFTER.get(self._code)
        if pronouns and not any(is_word(base) for base, _ in bases):
            plain = written.lower().translate(_UNSTRESSED)
            if (verb := pronouns.sub("", plain)) != plain:
                forms = [
                    f"{verb}e",
                    *self.dictionary_forms(verb),
                    *self.dictionary_forms(f"{verb}e"),
                ]
                bases += [(base, "verb") for base in forms]
        if self._code == "de" and written in _GERMAN_VERBS:
            bases.append((_GERMAN_VERBS[written], "verb"))
        if self._code == "de" and written.islower():
            # A German noun has a capital, so one is meant only where nothing else can be.
            others: tuple[Pos, ...] = ("verb", "adj", "adv")
            bases = [(b, pos) for b, own in bases for pos in others if own in (None, pos)] + [
                (base, pos) for base, pos in bases if base[:1].isupper()
            ]
        yield from bases

    def headword(self, lemma: str) -> tuple[str, str]:
        pronoun, ending = _REFLEXIVE[self._code]
        plain = pronoun.sub(ending, lemma, 1)
        # German and French dictionaries list such a verb without its pronoun.
        return plain, plain if self._code in ("de", "fr") else lemma


@cache
def _russian_analyser() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


class Russian(Morphology):
    packages = ("pymorphy3",)
    _GRAMMAR = frozenset({"PREP", "CONJ", "PRCL", "NPRO", "INTJ", "Apro"})
    _LEAST_SCORE = 0.03

    def __init__(self, code: str) -> None:
        self._analyser = _russian_analyser() if is_installed(*self.packages) else None
        self._base_of, self._roles = None, {}

    @property
    def has_lemmatiser(self) -> bool:
        return self._analyser is not None

    def _parses(self, written: str) -> list[Any]:
        return self._analyser.parse(self.fold(written)) if self._analyser and written else []

    def dictionary_forms(self, written: str) -> list[str]:
        scores: dict[str, float] = {}
        for parse in self._parses(written):
            scores[parse.normal_form] = scores.get(parse.normal_form, 0) + parse.score
        return [form for form, score in scores.items() if score >= self._LEAST_SCORE]

    def readings(self, written: str, is_word: IsWord) -> Iterator[BaseForm]:
        bases = [written, *self.dictionary_forms(written)]
        yield from ((base, None) for base in bases)
        if not any(map(is_word, bases)):  # A verb in -ся is often only the passive of another.
            yield from ((base[:-2], "verb") for base in bases if base.endswith("ться"))

    def role(self, form: str) -> Role:
        if not (form.isalpha() and (parses := self._parses(form))):
            return super().role(form)
        grammar = sum(p.score for p in parses if not self._GRAMMAR.isdisjoint(p.tag.grammemes))
        if grammar > 0.8:
            return Role.FUNCTION_WORD
        return Role.EITHER if grammar > 0.2 or parses[0].normal_form == "быть" else Role.CONTENT
