"""The table of meanings, and the ids that other tools know."""

from collections import Counter

import pytest

from metasense.store.senses.bundled import BUNDLED
from metasense.store.senses.usage import offensive_keys


@pytest.fixture(scope="module")
def meanings():
    _, *lines = (BUNDLED / "meanings.tsv").read_text().splitlines()
    return [line.split() for line in lines]


def test_every_sense_of_an_ambiguous_word_stands_in_the_table_once(meanings, bundled):
    inventory = bundled.space.inventory
    words = list(zip(inventory.lemmas, inventory.parts_of_speech, strict=True))
    sizes = Counter(words)
    wanted = [key for key, word in zip(inventory.keys, words, strict=True) if sizes[word] > 1]
    listed = [key for keys in meanings for key in keys if not key.startswith("modern:")]
    # A word with one sense in WordNet is listed only where a modern sense joins it.
    joined = {keys[0] for keys in meanings if keys[-1].startswith("modern:")}
    assert sorted(listed) == sorted({*wanted, *joined})


def test_a_meaning_holds_one_word_and_is_named_by_its_first_sense(meanings, bundled):
    inventory = bundled.space.inventory
    for keys in meanings:
        rows = [inventory.key_to_row[key] for key in keys if not key.startswith("modern:")]
        assert len({(inventory.lemmas[row], inventory.parts_of_speech[row]) for row in rows}) == 1
        assert inventory.keys[min(rows, key=inventory.numbers.__getitem__)] == keys[0]


def test_an_offensive_sense_joins_no_neutral_one(meanings):
    assert [keys for keys in meanings if len({key in offensive_keys() for key in keys}) > 1] == []


def test_a_meaning_s_confidence_is_that_of_its_senses_together(model):
    (word,) = model.disambiguate("She gave up smoking.", ["give up"], top_k=50)
    senses = [word.sense, *word.alternatives]
    assert len({sense.meaning for sense in senses}) < len(senses)
    for sense in senses:
        together = sum(other.confidence for other in senses if other.meaning == sense.meaning)
        assert sense.meaning_confidence == pytest.approx(together, abs=1e-3)


@pytest.mark.parametrize("name", ["i51496", "omw-en-02958343-n"])
def test_an_id_of_another_tool_goes_wherever_a_key_does(model, name):
    assert (model.sense(name).key, model.sense(name).ili) == ("car%1:06:00::", "i51496")


def test_a_modern_sense_has_no_ili(model):
    assert [sense.ili for sense in model.senses("selfie")] == [None]
