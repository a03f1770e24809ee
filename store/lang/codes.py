"""The many codes of one language."""

import langcodes
from langcodes.data_dicts import MACROLANGUAGES

ENGLISH_CODE = "en"
#: The wordnets have Bokmål and Nynorsk; whoever says "Norwegian" nearly always means the first.
_USUAL = {"no": "nb"}


def short_code(code: str) -> str:
    """ "ita", "it" and "it-CH" are all "it". What is no code at all stays as it is."""
    try:
        language = langcodes.Language.get(code.strip()).prefer_macrolanguage().language or code
    except ValueError:
        return code
    return _USUAL.get(language, language)


def wider_codes(code: str) -> list[str]:
    """The code, then that of the language that it is a standard of, as "hbs" is for "hr"."""
    wider = MACROLANGUAGES.get(code)
    return [code, *([wider, "hbs" if wider == "sh" else wider] if wider else [])]
