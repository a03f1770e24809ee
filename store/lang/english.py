"""English as a `Language`: how its words inflect, and how they are respelled and mistyped."""

import re
import unicodedata
from collections.abc import Iterator

from metasense.store.lang import closed_classes
from metasense.store.lang.english_prose import EnglishProse
from metasense.store.lang.language import BaseForm, Language
from metasense.store.lang.prose import WORD
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory, Pos, as_lemma

_ENDINGS: dict[Pos, list[tuple[str, str]]] = {
    "noun": [
        *[("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh")],
        *[("men", "man"), ("ies", "y")],
    ],
    "verb": [
        *[("s", ""), ("ies", "y"), ("es", "")],
        *[("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    ],
    "adj": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "adv": [],
}
_ANY_ENDING = {pos: tuple(old for old, _ in rules) for pos, rules in _ENDINGS.items()}
#: Tried only on a word that no other rule explains.
_RARE_ENDINGS: list[tuple[str, str, Pos]] = [
    *[(old, new, "noun") for old, new in [("sful", "ful"), ("esful", "ful"), ("a", "um")]],
    *[(old, new, "noun") for old, new in [("ae", "a"), ("ices", "ex"), ("es", "is"), ("oes", "o")]],
    *[(old, "y", "adj") for old in ("ier", "iest")],
    ("ied", "y", "verb"),
]
_DOUBLED = re.compile(r"([b-df-hj-np-tvz])\1(ed|ing|er|est)$")
_LONGEST_LEMMA = 25
_VOWELS = "aeiou"
_SHORTEST_SWAPPED = 4
#: A shorter word that is unknown is as likely to be a new one, such as "vaping".
_SHORTEST_RESPELLED = 7
_LONGEST = 19


def fold(text: str) -> str:
    """Spell `text` as a lemma, without its accents and invisible characters."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text).replace("‐", "-")
        text = "".join(c for c in letters if unicodedata.category(c) not in {"Mn", "Cf"})
    return as_lemma(text)


def regular_stems(form: str, pos: Pos) -> list[str]:
    """What WordNet's suffix rules make of `form`, whether or not those are words."""
    if form.endswith("ss") or not form.endswith(_ANY_ENDING[pos]):
        return []
    stems = [form.removesuffix(old) + new for old, new in _ENDINGS[pos] if form.endswith(old)]
    return [stem for stem in stems if len(stem) > 1]


def _lemmatise(written: str, inventory: Inventory) -> list[BaseForm]:
    """Return the word itself and all that it may inflect: "saw" is both saw and see."""
    form, found = fold(written), list[BaseForm]()
    for pos in PARTS_OF_SPEECH:
        found.append((form, pos))
        if bases := inventory.irregular.get((form, pos)) or regular_stems(form, pos):
            found += [(base, pos) for base in dict.fromkeys(bases) if base != form]
    return found


def _respell(written: str, inventory: Inventory) -> Iterator[list[BaseForm]]:
    """Try the word without its punctuation, as a rare inflection, and cut as "x-ray" is."""
    bare = fold(written).removesuffix("'s").strip(".'\"_,;:!?()[]“”‘")
    for spelling in (bare, f"{bare}.", bare.replace("-", "").replace("_", "")):
        yield _lemmatise(spelling, inventory)
    if len(bare) >= _LONGEST_LEMMA:
        return
    bases: list[BaseForm] = [
        (bare.removesuffix(old) + new, pos)
        for old, new, pos in _RARE_ENDINGS
        if bare.endswith(old) and len(bare) > 4
    ]
    if doubled := _DOUBLED.search(bare):
        bases.append(
            (bare[: doubled.start() + 1], "adj" if doubled[2] in {"er", "est"} else "verb")
        )
    yield bases
    for mark in "-_":
        parted = (f"{bare[:at]}{mark}{bare[at:]}" for at in range(1, len(bare) - 1))
        yield [base for spelling in parted for base in _lemmatise(spelling, inventory)]


def _slips(word: str) -> Iterator[str]:
    """Undo two swapped letters, a doubled or single letter, or a wrong, extra or missing vowel."""
    for at in range(1, len(word) - 1) if _SHORTEST_SWAPPED <= len(word) <= _LONGEST else ():
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield before + after[0] + letter + after[1:]
        if len(word) < _SHORTEST_RESPELLED:
            continue
        yield before + letter * 2 + after
        if letter in _VOWELS or letter == after[0]:
            yield before + after
        yield from (before + letter + vowel + after for vowel in _VOWELS)
        # A vowel is mistaken where it is unstressed, which the first seldom is.
        if letter in _VOWELS and at > 2:
            yield from (before + vowel + after for vowel in _VOWELS)


ENGLISH = Language(
    code="en",
    read=EnglishProse,
    role=closed_classes.role,
    fold=fold,
    word=WORD,
    lemmatise=_lemmatise,
    respell=_respell,
    slips=_slips,
    particles=closed_classes.PARTICLES,
    stand_ins=closed_classes.STAND_INS,
    follows_a_subject=closed_classes.follows_a_subject,
    after_a_head_noun=closed_classes.PARTICLES.union(
        "of at to general martial laureate public".split()
    ),
    degrees=("er", "est", "worse", "worst"),
    answered_on_request=closed_classes.QUANTIFIERS,
)
