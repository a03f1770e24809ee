"""Read the English wordnet of a WN-LMF file."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from tqdm import tqdm

from metasense.store.errors import ResourceError
from metasense.store.io.lmf import LexiconHeader, read_lmf, text_of
from metasense.store.lang.codes import ENGLISH_CODE, short_code
from metasense.store.lang.english import fold
from metasense.store.senses.inventory import Pos, parse_pos

logger = logging.getLogger("metasense")
_RELATIONS = {
    "@": "hypernym instance_hypernym",
    "~": "hyponym instance_hyponym",
    "!": "antonym anto_gradable anto_simple anto_converse",
    "%p": "meronym mero_part mero_member mero_substance mero_location mero_portion",
    "#p": "holonym holo_part holo_member holo_substance holo_location holo_portion",
    "+": "derivation pertainym participle",
    "&": "similar also",
    "*": "entails",
    ">": "causes",
    "=": "attribute",
    ";c": "domain_topic domain_region exemplifies",
    "-c": "has_domain_topic has_domain_region is_exemplified_by",
}
_SYMBOLS = {name: symbol for symbol, names in _RELATIONS.items() for name in names.split()}
_READ = frozenset(
    "Lemma Form Sense Definition ILIDefinition Example SenseRelation SynsetRelation".split()
)


class LmfSense(NamedTuple):
    id: str
    form: str
    pos: Pos
    synset: str
    #: Its place among its word's senses, and the key that the file gives it, if any.
    rank: int
    key: str


@dataclass
class LmfSynset:
    ili: str = ""
    definition: str | None = None
    examples: list[str] = field(default_factory=list)
    supersense: str | None = None
    #: The ids of its senses or entries, in the file's order.
    members: list[str] = field(default_factory=list)


class LmfWordnet:
    def __init__(self, path: Path) -> None:
        self.lexicons: dict[str, LexiconHeader] = {}
        self.senses: list[LmfSense] = []
        self.entry_of_sense: dict[str, str] = {}
        self.synsets: dict[str, LmfSynset] = defaultdict(LmfSynset)
        self.links: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.irregular: dict[tuple[str, Pos], list[str]] = defaultdict(list)
        self._unread: Counter[str] = Counter()
        for header, part in tqdm(read_lmf(path), f"Reading {path.name}", unit=" parts"):
            try:
                self._add(header, part)
            except KeyError as error:
                raise ResourceError(
                    f"{path}: the <{part.tag}> {part.get('id', '')} lacks {error}. Add it."
                ) from error
        if self._unread:
            unread = (f"{what} ({count})" for what, count in sorted(self._unread.items()))
            logger.warning("%s: these are not read: %s.", path, ", ".join(unread))
        if not self.senses:
            raise ResourceError(
                f"{path} has no English senses. For another language, name its folder with "
                "--languages when you serve or tag."
            )

    def _add(self, header: LexiconHeader, part: Element) -> None:
        if header.is_extension:
            self._unread[f"parts of the extension {header.id}"] += 1
        elif short_code(header.language) != ENGLISH_CODE:
            self._unread[f"parts of {header.id}, which is in {header.language!r}"] += 1
        elif part.tag in ("LexicalEntry", "Synset"):
            self.lexicons[header.id] = header
            self._unread.update(
                f"<{one.tag}>" for one in part.iterfind(".//*") if one.tag not in _READ
            )
            (self._add_synset if part.tag == "Synset" else self._add_entry)(part)
        else:
            self._unread[f"<{part.tag}>"] += 1

    def _add_links(self, owner: Element, tag: str) -> None:
        for link in owner.iterfind(tag):
            if symbol := _SYMBOLS.get(kind := link.attrib["relType"]):
                self.links[owner.attrib["id"]].append((symbol, link.attrib["target"]))
            else:
                self._unread[f"the relation {kind}"] += 1

    def _add_entry(self, entry: Element) -> None:
        lemma = {child.tag: child.attrib for child in entry}["Lemma"]
        form, kind = "_".join(lemma["writtenForm"].split()), lemma["partOfSpeech"]
        if not form or kind not in ("n", "v", "a", "s", "r"):
            self._unread[f"entries of the part of speech {kind!r}"] += 1
            return
        pos = parse_pos(kind)
        for other in entry.iterfind("Form"):
            self.irregular[fold(other.attrib["writtenForm"]), pos].append(fold(form))
        for place, sense in enumerate(entry.iterfind("Sense"), 1):
            name, synset, rank = sense.attrib["id"], sense.attrib["synset"], sense.get("n", "")
            key = next((v for n, v in sense.attrib.items() if n.endswith("}identifier")), "")
            place = int(rank) if rank.isdecimal() else place
            self.senses.append(LmfSense(name, form, pos, synset, place, key))
            self.entry_of_sense[name] = entry.attrib["id"]
            self.synsets[synset].examples += map(text_of, sense.iterfind("Example"))
            self._add_links(sense, "SenseRelation")

    def _add_synset(self, element: Element) -> None:
        synset, ili = self.synsets[element.attrib["id"]], element.get("ili", "")
        definitions = [*element.iterfind("Definition"), *element.iterfind("ILIDefinition")]
        # "in" marks a synset that is proposed for the index, and has no id there yet.
        synset.ili = "" if ili == "in" else ili
        synset.definition = next(filter(None, map(text_of, definitions)), None)
        synset.examples += map(text_of, element.iterfind("Example"))
        synset.supersense, synset.members = (
            element.get("lexfile"),
            element.get("members", "").split(),
        )
        self._add_links(element, "SynsetRelation")
