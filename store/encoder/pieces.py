"""Cut text into an encoder's word pieces, keeping each piece's place in the original text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from metasense.store.encoder.hub import damaged_file
from metasense.store.lang.prose import PlainText


@dataclass(frozen=True)
class Pieces:
    """Parallel int64 arrays: each piece's vocabulary id and its span in code points."""

    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, spans: np.ndarray) -> np.ndarray:
        """For (n, 2) character spans, the (n, 2) ranges of pieces that overlap them."""
        first = np.searchsorted(self.ends, spans[:, 0], side="right")
        last = np.searchsorted(self.starts, spans[:, 1], side="left")
        return np.stack([first, np.maximum(first, last)], axis=1)

    def thinned(self, spans: np.ndarray, most: int) -> "Pieces":
        """Keep the first piece of each span, and those nearest to one, up to `most` in all."""
        if len(self) <= most or not len(spans):
            return self
        firsts, places = np.unique(self.covering(spans)[:, 0]), np.arange(len(self))
        after = np.searchsorted(firsts, places).clip(max=len(firsts) - 1)
        distances = np.minimum(
            abs(firsts[after] - places), abs(firsts[(after - 1).clip(min=0)] - places)
        )
        kept = np.sort(np.argsort(distances, kind="stable")[: max(most, len(firsts))])
        return Pieces(self.ids[kept], self.starts[kept], self.ends[kept])

    @staticmethod
    def joined(parts: Sequence["Pieces"], shifts: np.ndarray) -> "Pieces":
        """Lay several texts' pieces end to end, moving each text's offsets by its shift."""
        moved = shifts.repeat(list(map(len, parts)))
        return Pieces(
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.starts for part in parts]) + moved,
            np.concatenate([part.ends for part in parts]) + moved,
        )


class PieceCutter:
    """A tokenizer that is configured once, so threads can share it."""

    def __init__(self, source: Path | str) -> None:
        """From a tokenizer.json, or from its content."""
        if isinstance(source, str):
            self._tokenizer = Tokenizer.from_str(source)
        else:
            try:
                self._tokenizer = Tokenizer.from_file(str(source))
            except Exception as error:  # The library raises the bare base class.
                raise damaged_file(source, error) from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        sample = self._tokenizer.encode("a")
        content = [at for at, special in enumerate(sample.special_tokens_mask) if not special]
        self.opening = np.array(sample.ids[: content[0]], np.int64)
        self._closing = np.array(sample.ids[content[-1] + 1 :], np.int64)
        # A literal "[SEP]" in a user's text is text, not a control token.
        self._tokenizer.encode_special_tokens = True

    def cut(self, plain: PlainText) -> Pieces:
        # The space gives the first word the same pieces as it has anywhere else.
        encoding = self._tokenizer.encode(f" {plain.text}", add_special_tokens=False)
        offsets = np.maximum(np.array(encoding.offsets, np.int64).reshape(-1, 2) - 1, 0)
        real = offsets[:, 1] > offsets[:, 0]
        ids = np.array(encoding.ids, np.int64)[real]
        return Pieces(ids, plain.starts[offsets[real, 0]], plain.ends[offsets[real, 1] - 1])

    def wrap(self, ids: np.ndarray) -> np.ndarray:
        """Put the encoder's control tokens around one window."""
        return np.concatenate([self.opening, ids, self._closing])
