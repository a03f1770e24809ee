"""Find many strings in one text, without a pass over the text for each."""

import re
from collections import defaultdict
from collections.abc import Sequence

from metasense.store.lang.prose import Offsets

_ATOM = re.compile(r"\w+|\s{1,8}|.")


def _spelling(atom: str) -> str:
    return " " if atom.isspace() else atom.lower()


class LiteralIndex:
    """A trie of the text's words, gaps and signs. A branch is made when it is first walked."""

    def __init__(self, text: str, start: int, end: int) -> None:
        atoms = list(_ATOM.finditer(text, start, end))
        self._spans = [atom.span() for atom in atoms]
        self._atoms = [_spelling(atom[0]) for atom in atoms]
        #: For a run of atoms, and each atom that may follow it, where the longer run starts.
        self._branches: dict[tuple[str, ...], dict[str, list[int]]] = {}

    def find(self, wanted: str) -> list[Offsets]:
        """Return where `wanted` stands as whole words, in any letter case and spacing."""
        atoms = tuple(map(_spelling, _ATOM.findall(" ".join(wanted.split()))))
        starts: Sequence[int] = range(len(self._atoms))
        for depth, atom in enumerate(atoms):
            if (branches := self._branches.get(atoms[:depth])) is None:
                branches = self._branches[atoms[:depth]] = defaultdict(list)
                for start in starts:
                    if start + depth < len(self._atoms):
                        branches[self._atoms[start + depth]].append(start)
            if not (starts := branches.get(atom, ())):
                return []
        return [(self._spans[at][0], self._spans[at + len(atoms) - 1][1]) for at in starts]
