"""The commonest slips of typing and spelling, undone."""

from collections.abc import Iterator

_VOWELS = "aeiou"
_SHORTEST_SWAPPED = 4
#: A shorter word that is unknown is as likely to be a new one, such as "vaping".
_SHORTEST_RESPELLED = 7
_LONGEST = 19


def slips(word: str) -> Iterator[str]:
    """Two letters swapped, a letter doubled or not, or a vowel put in, left out or mistaken."""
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
