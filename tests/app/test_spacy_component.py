"""spaCy and NLTK."""

import subprocess
import sys

from metasense.store.senses.wordnet_finder import find_wordnet
from metasense.trainer.benchmarks.baselines import nltk_wordnet

# spaCy loads torch where it finds it, so it gets a process of its own, away from FAISS.
SPACY = """
import multiprocessing
import spacy
from spacy.tokens import Doc

nlp = spacy.blank("en")
component = nlp.add_pipe("metasense")
first, second = nlp.pipe(["🎣 She gave up fishing from the river bank.", "The zorble"])
senses = {token.text: token._.sense for token in Doc(nlp.vocab).from_bytes(first.to_bytes())}
assert senses["bank"].key == "bank%1:17:01::"
assert senses["gave"].lemma == senses["up"].lemma == "give_up"
assert senses["the"] is second[1]._.sense is None

tags = {"pos": ["PRON", "VERB", "DET", "NOUN"], "lemmas": ["we", "saw", "a", "foxe"]}
tagged = component(Doc(nlp.vocab, ["We", "saw", "a", "foxes"], **tags))
we, saw, article, foxes = (token._.sense and token._.sense.lemma for token in tagged)
assert (we, article, foxes) == (None, None, "fox")
assert saw in ("saw", None)  # Never "see". No sense of sawing fits well here.

def keys(tokens):
    return [token._.sense and token._.sense.key for token in tokens]

assert keys(first[3:].as_doc(copy_user_data=True)) == keys(first[3:])
assert keys(Doc.from_docs([tagged, first])) == keys(tagged) + keys(first)
if multiprocessing.get_start_method() == "fork":
    docs = nlp.pipe([first.text] * 4, n_process=2, batch_size=1)
    assert list(map(keys, docs)) == [keys(first)] * 4
"""


def test_the_spacy_component_uses_spacys_tokens_lemmas_and_tags():
    done = subprocess.run(
        [sys.executable, "-c", SPACY], capture_output=True, text=True, check=False, timeout=600
    )
    assert done.returncode == 0, done.stderr


def test_every_synsets_name_resolves_in_nltk(bundled):
    inventory = bundled.space.inventory
    with nltk_wordnet(find_wordnet(princeton_offsets=True)) as reader:
        for synset, rows in inventory.synset_to_rows.items():
            found = reader.synset(inventory.name(rows[0]))
            assert (f"{found.offset():08}-{found.pos()}", found.name()) == (
                synset,
                inventory.name(rows[0]),
            )
    assert len(inventory.synset_to_rows) == 117_659
