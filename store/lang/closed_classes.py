"""The words that do a sentence's grammar. Every other word is a content word or a name."""

import re
from collections.abc import Sequence

from metasense.store.lang.prose import Role, Token

#: WordNet lists some of these spellings, for iodine, helium, a nonentity and the like.
_NEVER_CONTENT = frozenset(
    """
    a an the this that these those every each another
    i me my myself you your yours yourself yourselves he him his himself she her hers herself it
    its itself we us our ours ourselves they them their theirs themselves oneself
    u ur ya ye thou thee thy thine em
    somebody someone something anybody anyone anything everybody everyone everything nobody
    nothing none
    who whom whose which what whoever whatever whichever how when where why whenever wherever
    and or nor but if because although whether unless than whereas lest
    of to at by for from with into onto upon as against among amongst amid during until toward
    towards without via per despite beside versus vs
    would could should shall ought cannot n't 't 's 'll 'd 're 've 'm
    im ive youre youve youll theyre theyve weve hes shes thats theres whats
    dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt couldnt wouldnt shouldnt aint
    """.split()
)
_EITHER = frozenset(
    """
    be am is are was were been being have has had having do does did get gets got getting
    can may might must will need dare cant wont
    aboard about above across after ahead along alongside apart around aside away back before
    behind below beneath besides between beyond down except in inside like minus near off on
    opposite out outside over past plus round since through throughout till under underneath
    unlike up within
    all any both either neither no not one some such half mine
    so though while once yet there yes oh ah hey hi hello please well ok okay um uh yeah wow
    """.split()
)
#: These act as one preposition or conjunction. No sense of their words is meant in them.
FIXED_PHRASES = re.compile(
    r"""(?ix)\b(?:in\ order\ (?:to|that) | such\ as | so\ as\ to | as\ opposed\ to
    | (?:in\ (?:spite|terms|lieu|light) | by\ (?:means|virtue|dint) | on\ account)\ of)\b"""
)
#: WordNet defines these in their everyday use, so a caller who points at one gets that sense.
QUANTIFIERS = frozenset(
    "all another any both each every half neither no none nothing some such".split()
)
PREFIXES = frozenset(
    """anti bi co de dis eco ex geo hyper inter intra mid mis multi neo non over post pre pro pseudo
    quasi re semi sub trans tri ultra un under""".split()
)
#: What a verb may be parted from, as in "pick you up".
PARTICLES = frozenset(
    """about across ahead along apart around aside away back by down forth forward in off on out
    over round through together under up""".split()
)
#: What the words of a lemma such as "make up one's mind" stand for.
STAND_INS = dict.fromkeys(
    ["my", "your", "his", "her", "its", "our", "their"], ("one 's", "someone 's")
) | dict.fromkeys(
    "myself yourself himself herself itself ourselves yourselves themselves".split(), ("oneself",)
)
_SUBJECTS = frozenset("i we he she they".split())
_BEFORE_NO_SUBJECT = frozenset("a an the am is are was were n't".split())


def follows_a_subject(tokens: Sequence[Token], at: int) -> bool:
    """Say whether a subject pronoun stands just before, as it does not in "a Type I error"."""
    if not at or tokens[at].gap != " " or (pronoun := tokens[at - 1]).form.lower() not in _SUBJECTS:
        return False
    if at == 1 or pronoun.gap != " ":
        return True
    before = tokens[at - 2]
    may_be_a_numeral = pronoun.form.lower() == "i" and before.role is Role.CONTENT
    return not may_be_a_numeral and before.form.lower() not in _BEFORE_NO_SUBJECT


def role(form: str) -> Role:
    lower = form.lower()
    if lower in _NEVER_CONTENT:
        # Capitals mark an abbreviation, such as US or WHO, which only its sentence can settle.
        abbreviation = len(form) > 1 and form.isupper() and form.isalpha()
        return Role.EITHER if abbreviation else Role.FUNCTION_WORD
    if lower in _EITHER:
        return Role.EITHER
    if len(form) < 2 or (not form.isalpha() and any(map(str.isdigit, form))):
        return Role.SYMBOL
    return Role.CONTENT
