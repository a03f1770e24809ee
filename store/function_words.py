"""Closed-class words. WordNet lists some of their spellings, for iodine, helium and the like."""

FUNCTION_WORDS = frozenset(
    """
    a an the this that these those i me my myself you your yours yourself yourselves he him his
    himself she her hers herself it its itself we us our ours ourselves they them their theirs
    themselves who whom whose which what whoever whatever and or nor but if because although
    whether unless than of to at by for from with into onto upon as would could should shall
    ca wo 'll 'd
    """.split()  # noqa: SIM905
)


def is_function_word(written: str) -> bool:
    """Capitals mark an abbreviation, such as US or WHO, which only its context can settle."""
    abbreviation = len(written) > 1 and written.isupper()
    return not abbreviation and written.lower().replace("’", "'") in FUNCTION_WORDS
