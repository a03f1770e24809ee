"""Contractions that would pass for other words, as "ill" and "'tis" would."""

import re

from metasense.store.lang.prose import PlainText

#: Most that lack their apostrophe are no other word, and are among the function words.
_CONTRACTION = re.compile(
    r"""(?<![\w'-])(?=['CDIWYcdhiswy])(?:
      (?P<modal>[Cc]an|[Ww]on)t(?![\w'-])
    | (?P<subject>[Ii]|s?he|we(?=d))(?P<clitic>ll|d)(?=\ (?P<next>[a-z]+)\b)
    | (?P<elided>'[Tt](?=is\b|w(?:as|ere|ill|ould)\b) | [Yy]'(?=[a-z]{3}) | [Dd]'(?=y[oa])
      | '[Cc]ause\b(?!'|\ (?:of|and|for)\b)))""",
    re.VERBOSE,
)
#: Treebanks cut these in two, and the first half would pass for another word.
_CUT_IN_TWO = re.compile(
    r"""(?i)\b(?:(?:gon|wan)\ na | (?:got|out)\ ta | (?:gim|lem)\ me | dun\ no
    | (?:ai|ca|wo|sha|do|does|did|is|are|was|were|has|have|had|[cw]ould|should)\ nt)\b""",
    re.VERBOSE,
)
_ELIDED = {"'t": "it ", "y'": "you ", "d'": "do ", "'cause": "because"}
_SECOND_HALF = re.compile(r"(?i) (?=(?:n[aot]|ta|me)\b)")
_WORD_BEFORE = re.compile(r"([\w']+) $")
_SUBJECTS = frozenset("i you u he she it we they who just still really".split())
#: Beside these, "cant" and "wont" are the dictionary's.
_BEFORE_A_NOUN = frozenset("a the such of my your his her its our their is was were are".split())
_NO_VERB_AFTER = re.compile(r"(?! [a-z])| (?:of|to|and|or|is|was|that|which|in|about)\b")
_BEFORE_A_CLAUSE = frozenset(
    "and but so then or if maybe think thought guess hope said ok okay yeah yes no lol".split()
)
_AFTER_WILL_OR_WOULD = frozenset(
    """ask be better bring buy call check come definitely do find get give go have just keep know
    leave let like look love make meet need never pay pick prefer probably put rather say see send
    show take talk tell text try wait want""".split()
)


def _spelled(match: re.Match[str]) -> str:
    if elided := match["elided"]:
        return _ELIDED[elided.lower()]
    text, start = match.string, match.start()
    found = _WORD_BEFORE.search(text, max(0, start - 20), start)
    before = found[1].lower() if found else None
    if modal := match["modal"]:
        is_noun = before in _BEFORE_A_NOUN or _NO_VERB_AFTER.match(text, match.end())
        return f"{modal}'t" if before in _SUBJECTS or not is_noun else match[0]
    if match["next"] in _AFTER_WILL_OR_WOULD and (not before or before in _BEFORE_A_CLAUSE):
        return f"{match['subject']}'{match['clitic']}"
    return match[0]


def with_contractions_spelled(plain: PlainText) -> PlainText:
    if _SECOND_HALF.search(plain.text):
        cuts = {match.start() + match[0].index(" ") for match in _CUT_IN_TWO.finditer(plain.text)}
        plain = plain.rewritten(_SECOND_HALF, lambda gap: "" if gap.start() in cuts else " ")
    return plain.rewritten(_CONTRACTION, _spelled)
