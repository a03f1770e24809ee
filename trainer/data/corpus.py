"""Sense-tagged corpora: an XML file of words beside a file of their gold keys."""

from dataclasses import replace
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.io.raganato import Document, read_documents
from metasense.store.io.text_files import open_bytes, read_lines


def read_gold(path: Path) -> dict[str, tuple[str, ...]]:
    gold: dict[str, tuple[str, ...]] = {}
    for number, line in read_lines(path):
        instance, *keys = line.lower().split()
        if not keys or not all("%" in key for key in keys):
            raise ResourceError(f"{path}, line {number}: expected an instance id and sense keys.")
        gold[instance] = tuple(dict.fromkeys((*gold.get(instance, ()), *keys)))
    return gold


def read_corpus(xml: Path, key_file: Path) -> list[Document]:
    gold = read_gold(key_file)
    with open_bytes(xml) as stream:
        documents = list(read_documents(stream, str(xml)))
    for document in documents:
        for at, token in enumerate(document.tokens):
            if token.id:
                if token.id.lower() not in gold:
                    raise ResourceError(
                        f"{key_file} has no line for the instance {token.id!r} of {xml.name}. "
                        "Use the key file that came with that XML file."
                    )
                document.tokens[at] = replace(token, keys=gold[token.id.lower()])
    if not any(document.tagged for document in documents):
        raise ResourceError(f"{xml} has no <instance> in a <sentence>. Use Raganato's layout.")
    return documents
