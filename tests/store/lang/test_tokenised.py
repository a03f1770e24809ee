"""Texts that arrive as tokens or as CoNLL-U, and targets that hold no word."""

import pytest

import metasense
from metasense.app.cli import main
from tests.support.corpora import lines_of, records, tagger


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("I ca n't go", "I can't go"),
        ("It wo n't start", "It won't start"),
        ("It ai n't broken", "It ain't broken"),
        ("I wan na sleep", "I wanna sleep"),
        ("We got ta leave", "We gotta leave"),
        ("I ca nt swim", "I cant swim"),
    ],
)
def test_a_treebanks_tokens_are_read_as_raw_text_is(fast, tokens, text):
    def senses(given):
        return [word.sense.key for word in fast.disambiguate(given) if word.sense]

    assert senses(tokens.split()) == senses(text) != []


def test_a_token_stays_one_word_and_keeps_its_number(fast):
    words = fast.disambiguate(["The", "ice cream", "melted", "."])
    assert [(word.lemma, word.tokens) for word in words] == [("ice_cream", [1]), ("melt", [2])]


@pytest.mark.parametrize("sign", ["😀", "\u200b", " "])
def test_a_target_that_holds_no_word_is_passed_over_unless_strict(fast, sign):
    text, targets = f"<b>Owls</b> {sign} hunt.", [(12, 13), (3, 7)]
    words = fast.disambiguate(text, targets, strict=False)
    assert words == fast.disambiguate(text, targets[1:])
    assert [warning.code for warning in words.warnings] == ["target_passed_over"]
    with pytest.raises(metasense.InputError, match="holds no word"):
        fast.disambiguate(text, targets)


def test_a_range_is_read_in_its_own_form(tmp_path):
    rows = ["1-2 Dámelo _ _", "1 Da dar VERB", "2 melo él PRON", "3-4 del _ _", "3 de de ADP"]
    rows += ["4 el el DET", "5 banco banco NOUN"]
    content = "".join("\t".join([*row.split(), *"______"]) + "\n" for row in rows)
    (record,) = records(tmp_path, "a.conllu", content.encode())
    assert record.text == "Dámelo del banco"
    assert [(t["start"], t["end"], t["lemma"]) for t in record.targets] == [
        (0, 2, "dar"),
        (11, 16, "banco"),
    ]


PLUS = (
    "# global.columns = ID FORM MISC UPOS MY:NOTE\n1\tOwls\t_\tNOUN\tx\n\n1\tcats\tA=b\tNOUN\ty\n\n"
)


@pytest.mark.parametrize("name", ["a.conllu", "a.conllup", "no suffix"])
def test_conllu_plus_has_its_columns_found_by_name(name, fast, tmp_path, capsys):
    out = tagger(fast)(records(tmp_path, name, PLUS.encode()), tmp_path / "out.conllu")
    rows = [line.split("\t") for line in out.read_text().splitlines() if "\t" in line]
    assert [(row[2].partition("%")[0], *row[3:]) for row in rows] == [
        ("Sense=owl", "NOUN", "x"),
        ("A=b|Sense=cat", "NOUN", "y"),
    ]
    assert main(["count", str(out), "--by", "lemma"]) == 0
    assert capsys.readouterr().out == "lemma\tcount\ncat\t1\nowl\t1\n"


def test_conllu_plus_with_no_misc_is_tagged_into_another_format(fast, tmp_path):
    content = PLUS.replace("MISC", "OTHER").encode()
    with pytest.raises(metasense.InputError, match="no MISC column"):
        tagger(fast)(records(tmp_path, "a.conllu", content), tmp_path / "out.conllu")
    out = tagger(fast)(records(tmp_path, "a.conllu", content), tmp_path / "out.jsonl")
    assert lines_of(out)[1]["words"][0]["lemma"] == "cat"
