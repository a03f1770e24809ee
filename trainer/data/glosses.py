"""Princeton's WordNet Gloss Corpus: definitions whose words are tagged with their senses."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import READ_FAULTS, unpacked
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Offsets, Role
from metasense.trainer.data.samples import Label, Origin, Sample, proper_or_common


def _sample(definition: ElementTree.Element, lexicon: Lexicon) -> Sample:
    text, row_of = "", lexicon.inventory.key_to_row
    gold: dict[Offsets, tuple[int, ...]] = {}
    for word in (element for element in definition.iter() if element.tag in ("wf", "cf")):
        start, text = len(text), text + "".join(word.itertext()).strip()
        # A `cf` is only a part of the phrase that its tag is for.
        keys = (tag.attrib["sk"] for tag in word.findall("id") if word.tag == "wf")
        gold[start, len(text)] = tuple(row_of[key] for key in keys if key in row_of)
        text += word.get("sep", " ")
    text = text[:1].upper() + text[1:].rstrip("; ") + "."
    labels = []
    for start, end, _, _, role in lexicon.read(text).tokens:
        if rows := gold.get((start, end)):
            labels.append(Label(start, end, proper_or_common(lexicon, rows[0]), rows))
        elif role is Role.CONTENT:
            labels.append(Label(start, end))
    return Sample(Origin.GLOSS, text, labels)


def gloss_samples(path: Path, lexicon: Lexicon) -> Iterator[Sample]:
    """Each definition as a sentence. The examples are left out, since WiC is made of them."""
    try:
        with path.open("rb") as file:
            for _, element in ElementTree.iterparse(unpacked(file)):
                if element.tag == "def":
                    sample = _sample(element, lexicon)
                    if any(label.gold for label in sample.labels):
                        yield sample
                elif element.tag == "synset":
                    element.clear()
    except (*READ_FAULTS, ElementTree.ParseError, KeyError) as error:
        raise ResourceError(
            f"{path} is not a file of the WordNet Gloss Corpus ({first_line(error)}). "
            "Copy it again, from the corpus's folder `merged`."
        ) from error
