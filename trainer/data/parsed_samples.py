"""Turn a parser's labels of modern text into our word classes."""

from collections.abc import Sequence

from metasense.store.io.raganato import Document
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Role
from metasense.store.pipeline.heads import WordClass
from metasense.trainer.data.parsing import Parse
from metasense.trainer.data.samples import OPEN_CLASSES, Label, Origin, Sample
from metasense.trainer.data.uses import stable_hash

#: WordNet has many of these, and then means the very thing that the text does.
_LISTED_ENTITIES = frozenset({"GPE", "LOC", "NORP", "LANGUAGE", "DATE"})
_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "INTJ", "PART", "PRON", "SCONJ"})
_GROUPS = ":14:"


def _class_of_a_name(written: str, entity: str, alone: bool, lexicon: Lexicon) -> WordClass:
    inventory = lexicon.inventory
    proper = [row for row in lexicon.candidates(written) if inventory.is_proper_noun[row]]
    if not entity and lexicon.has_in_lower_case(written) and not proper:
        return WordClass.NOUN if written.islower() or alone else WordClass.NAME
    is_group = entity == "ORG" and any(_GROUPS in inventory.keys[row] for row in proper)
    if proper and (entity == "DATE" or (alone and (entity in _LISTED_ENTITIES or is_group))):
        return WordClass.PROPER_NOUN
    return WordClass.PROPER_NOUN if proper and alone and not entity else WordClass.NAME


def _word_class(written: str, parse: Parse, alone: bool, lexicon: Lexicon) -> WordClass | None:
    tag = parse.universal_tag
    if parse.relation == "prt":
        return WordClass.PARTICLE
    if parse.lemma == "be" and parse.relation not in {"aux", "auxpass"}:
        return WordClass.VERB
    if tag == "PROPN" or (parse.entity in {"PERSON", "PRODUCT"} and not written.islower()):
        return _class_of_a_name(written, parse.entity, alone, lexicon)
    # WordNet has these as adverbs: "not", and the "about" of "about ten".
    if written.lower() == "not" or (tag == "ADP" and parse.relation in {"advmod", "quantmod"}):
        return WordClass.ADV
    if tag in _FUNCTION_TAGS:
        return WordClass.FUNCTION_WORD
    if tag == "NOUN" and lexicon.has(written) and not lexicon.has_in_lower_case(written):
        return WordClass.PROPER_NOUN
    return WordClass.ADJ if tag == "NUM" else OPEN_CLASSES.get(tag)


def parsed_sample(document: Document, parses: Sequence[Parse], lexicon: Lexicon) -> Sample:
    """Only words that the parser and our own rules delimit alike get a label."""
    ours = {
        (token.start, token.end)
        for token in lexicon.read(document.text).tokens
        if token.role in (Role.EITHER, Role.CONTENT)
    }
    labels, joined = [], set()
    for at, (token, parse) in enumerate(zip(document.tokens, parses, strict=True)):
        if (token.start, token.end) in ours:
            beside = parses[max(0, at - 1) : at + 2]
            alone = sum(p.universal_tag == "PROPN" and p.entity == parse.entity for p in beside) < 2
            written = document.text[token.start : token.end]
            labels.append(
                Label(token.start, token.end, _word_class(written, parse, alone, lexicon))
            )
        if parse.relation == "prt":
            joined.add((document.tokens[parse.head].start, token.end))
    return Sample(Origin.MODERN, document.text, labels, stable_hash(document.id), joined)
