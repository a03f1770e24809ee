"""WordNet's example sentences as tagged contexts."""

from collections.abc import Collection, Iterator

from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Offsets
from metasense.store.senses.wordnet import WordNet
from metasense.trainer.data.wic_data import fingerprint

#: A held-out sentence this long is also looked for inside examples, and they inside it.
_SHORTEST_PART = 15


def usable_examples(wordnet: WordNet, held_out: Collection[str]) -> list[tuple[int, str]]:
    """Each example with its synset's index, written as a sentence, unless it is held out."""
    together = "|".join(held_out)
    by_opening: dict[str, list[str]] = {}
    for sentence in held_out:
        by_opening.setdefault(sentence[:_SHORTEST_PART], []).append(sentence)

    def is_held_out(mark: str) -> bool:
        if mark in held_out or (len(mark) >= _SHORTEST_PART and mark in together):
            return True
        return any(
            mark.startswith(sentence, at)
            for at in range(len(mark) - _SHORTEST_PART + 1)
            for sentence in by_opening.get(mark[at : at + _SHORTEST_PART], ())
        )

    return [
        (index, example[0].upper() + example[1:] + ("." if example[-1].isalnum() else ""))
        for index, synset in enumerate(wordnet.synsets)
        for example in synset.examples
        if (mark := fingerprint(example)) and not is_held_out(mark)
    ]


def tagged_examples(
    wordnet: WordNet, lexicon: Lexicon, held_out: Collection[str]
) -> Iterator[tuple[str, Offsets, int]]:
    """Each example, its longest span that spells a lemma of its synset, and that sense."""
    for synset, text in usable_examples(wordnet, held_out):
        tokens = lexicon.read(text).tokens
        matches = [((token.start, token.end), lexicon.candidates(token.form)) for token in tokens]
        matches += [(p.offsets, p.rows) for p in lexicon.phrases(tokens) if len(p.spans) == 1]
        own = [
            (span, row)
            for span, rows in matches
            for row in rows
            if row < len(wordnet.inventory) and wordnet.synset_of_row[row] == synset
        ]
        if own:
            yield text, *min(own, key=lambda match: match[0][0] - match[0][1])
