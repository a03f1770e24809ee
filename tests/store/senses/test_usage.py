"""Usage labels, and slurs that are shown only where they are meant."""

import re

import pytest

import metasense
from metasense.store.format.modern import with_modern_senses
from metasense.store.senses.usage import offensive_keys, offensive_translations, usage_by_key

SLUR = "chink%1:18:00::"


def slurs(senses):
    return [sense.key for sense in senses if sense and "offensive" in sense.usage]


def slurs_in(words):
    return slurs(sense for word in words for sense in [word.sense, *word.alternatives])


def test_the_table_has_wordnets_keys_and_every_slur_that_wordnet_marks(wordnet, bundled):
    inventory = wordnet.inventory
    assert usage_by_key().keys() <= set(with_modern_senses(bundled).space.inventory.keys)
    ethnic_slur = wordnet.synset_of_row[inventory.key_to_row["ethnic_slur%1:10:00::"]]
    marked = {
        key
        for key, at in zip(inventory.keys, wordnet.synset_of_row, strict=True)
        if re.search("offensive (term|name)", wordnet.synsets[at].definition)
        or ((";u", ethnic_slur) in wordnet.synsets[at].links and at != ethnic_slur)
    }
    assert len(marked) > 80
    # WordNet links their whole synset for the sake of its other words.
    assert marked - offensive_keys() == {"black%1:18:00::", "black_person%1:18:00::"}


@pytest.mark.parametrize(
    "text",
    [
        "Boy trouble?",
        "We had tacos for lunch.",
        "A frog sat on the spade by the dike.",
        "Thanks Mick",
        "Jerry Martin",
        "Ask Tom about it.",
        "ABO blood groups differ.",
    ],
)
def test_everyday_text_shows_no_slur(reader, text):
    assert slurs_in(reader.disambiguate(text, top_k=20)) == []


def test_the_plain_sense_or_the_name_is_given_instead(reader):
    assert reader.disambiguate("Boy trouble?")[0].sense.name == "male_child.n.01"
    assert reader.disambiguate("Hi Mick -")[-1].reason_code == "name"


def test_web_text_has_only_the_slur_that_it_means(reader, shared_data):
    treebank = (shared_data / "ud-ewt" / "en_ewt-ud-dev.conllu").read_text("utf-8")
    stems = "|".join(re.escape(key.partition("%")[0].replace("_", " ")) for key in offensive_keys())
    texts = [t for t in re.findall("# text = (.*)", treebank) if re.search(rf"(?i)\b({stems})", t)]
    assert len(texts) > 20
    answers = reader.disambiguate_many(texts, top_k=20)
    assert {key for words in answers for key in slurs_in(words)} <= {"bitch%1:18:00::"}


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("They yelled that he was a dirty chink.", SLUR),
        ("Go home, you filthy Kraut!", "kraut%1:18:00::"),
    ],
)
def test_a_slur_that_is_meant_is_found_and_labelled(reader, text, key):
    assert slurs([reader.disambiguate(text)[-1].sense]) == [key]


def test_a_slur_can_be_looked_up(model, server):
    assert "offensive" in server.http.get(f"/senses/{SLUR}").json()["usage"]
    assert slurs(model.senses("chink")) == [SLUR]
    assert model.sense(SLUR).synonyms == ["Chinaman"]
    assert slurs(model.neighbours(SLUR))
    assert model.sense("bank.n.01").usage == []


def test_a_neutral_sense_leads_to_no_slur(model):
    assert slurs(model.neighbours("mexican%1:18:00::", 200)) == []
    assert slurs(model.search("He is a Mexican.", "Mexican", 200)) == []
    assert slurs(model.related("mexican%1:18:00::")) == []
    assert "romany%1:18:00::" in [sense.key for sense in model.related("indian%1:18:01::")]
    neutral = model.sense("homosexual%1:18:00::", translate="en")
    assert neutral.synonyms == ["homophile", "gay"]
    assert neutral.translations == ["homosexual", "homophile", "gay"]


def test_a_search_for_a_slur_that_is_meant_finds_slurs(model):
    assert SLUR in slurs(model.search("They yelled that he was a dirty chink.", "chink", 1000))


def test_another_language_gets_a_slur_only_from_a_word_that_has_no_other_sense(tmp_path):
    lines = [
        *("09917593-n\trus:lemma\tребёнок", "10431330-n\trus:lemma\tребёнок"),
        *("09698337-n\trus:lemma\tкитаёза", "10154186-n\trus:lemma\tцыган"),
        *("10182913-n\trus:lemma\tгей", "10182913-n\trus:lemma\tпедик"),
    ]
    (tmp_path / "wn-wikt-rus.tab").write_text("\n".join(lines), "utf-8")
    model = metasense.load(languages=tmp_path)

    def senses(word):
        (found,) = model.disambiguate(
            f"Чернокожий {word} спит.", [{"word": word, "pos": "noun"}], lang="ru"
        )
        return [sense.key for sense in [found.sense, *found.alternatives] if sense]

    assert senses("ребёнок")[0] == "child%1:18:00::"
    assert not slurs(map(model.sense, senses("ребёнок")))
    assert senses("китаёза") == [SLUR]
    assert senses("цыган") == ["romany%1:18:00::"]
    assert ("10182913-n", "педик") in offensive_translations("ru")
    translations = model.sense("homosexual%1:18:00::", translate="ru").translations
    assert "гей" in translations
    assert "педик" not in translations
