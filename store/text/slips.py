"""The commonest slips of typing and spelling, undone."""

from collections.abc import Iterator

_VOWELS = "aeiou"
#: A shorter word that is unknown is as likely to be a new one, such as "vaping".
_LENGTHS = range(7, 20)


def slips(word: str) -> Iterator[str]:
    """Two letters swapped, a letter doubled or not, or a vowel put in or left out."""
    for at in range(1, len(word) - 1) if len(word) in _LENGTHS else ():
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield before + after[0] + letter + after[1:]
        yield before + letter * 2 + after
        if letter in _VOWELS or letter == after[0]:
            yield before + after
        yield from (before + letter + vowel + after for vowel in _VOWELS)
