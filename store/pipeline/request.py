"""What a caller asks of the pipeline, checked once for the library and the routes."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from metasense.store.errors import InputError
from metasense.store.lang.markup import without_markup
from metasense.store.lang.prose import PlainText

DEFAULT_TOP_K = 3
LONGEST_CONTEXT = 300
#: A vector's JSON takes about the room of so many senses.
_SENSES_IN_A_VECTOR = 6


class TooLargeError(InputError):
    """A request is past one of the service's limits."""


def check_text(name: str, text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be a string, not {type(text).__name__}.")


def check_count(name: str, count: object) -> None:
    if not isinstance(count, Integral) or int(count) < 1:
        raise InputError(f"{name} must be a whole number from 1 up, not {count!r}.")


def check_share(name: str, share: object) -> None:
    if not isinstance(share, Real) or not 0 <= float(share) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {share!r}.")


@dataclass(frozen=True)
class Question:
    top_k: int = DEFAULT_TOP_K
    min_confidence: float = 0.0
    prior: float = 1.0
    #: Otherwise a target that points at no content word is passed over, with a warning.
    strict: bool = True
    #: The most senses that the answer may hold.
    most_senses: int | None = None
    #: Whether a bundled modern sense may be the answer.
    modern: bool = True
    #: The language of the text, and one to give each sense's words in.
    lang: str | None = None
    translate: str | None = None
    #: A field's name or a title, which is read with the text and not answered.
    context: str | None = None
    #: Whether each word is given its vector.
    vectors: bool = False

    def __post_init__(self) -> None:
        check_count("top_k", self.top_k)
        check_share("min_confidence", self.min_confidence)
        check_share("prior", self.prior)
        if not isinstance(self.modern, bool):
            raise InputError(f"modern must be true or false, not {self.modern!r}.")
        if self.context is not None:
            check_text("context", self.context)
            if len(self.context) > LONGEST_CONTEXT:
                raise InputError(
                    f"context has {len(self.context)} characters, and may have {LONGEST_CONTEXT}. "
                    "Give a title there, and put a longer passage in the text."
                )

    @property
    def plain_context(self) -> str:
        """Return the context as the encoder reads it, with no markup and no closing stop."""
        if not self.context:
            return ""
        text = without_markup(self.context).text.encode(errors="replace").decode()
        return " ".join(text.split()).rstrip(".:")

    def check_size(self, candidate_counts: Iterable[int]) -> None:
        """Refuse an answer that would be too large, before the encoder runs."""
        if self.most_senses is None:
            return
        extra = _SENSES_IN_A_VECTOR * self.vectors
        senses = sum(extra + max(1, min(count, self.top_k)) for count in candidate_counts)
        if senses > self.most_senses:
            raise TooLargeError(
                f"The answer would hold {senses} senses, past the limit of {self.most_senses} for "
                "this text. Lower top_k, or send fewer targets."
            )


class Request(NamedTuple):
    #: A string that may hold markup, a document that a parser has read, or a list of tokens.
    text: str | PlainText | Sequence[str]
    #: None asks for every content word.
    targets: Any = None
    question: Question = Question()

    def size(self) -> int:
        """Return the text's length, for filling batches. What is no text is refused later."""
        text = self.text.source if isinstance(self.text, PlainText) else self.text
        return len(text) if isinstance(text, Sized) else 0
