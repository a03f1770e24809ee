"""Folders, units, CoNLL-U and CSV, and what `find` and `count` make of them."""

import csv
import gzip
import json
import re
import textwrap

import conllu
import pytest
from pyarrow import parquet

from metasense.app.cli import main
from metasense.store.senses.meanings import meaning_of
from metasense.store.senses.supersenses import SUPERSENSES, supersense
from metasense.store.senses.wordnet_finder import find_wordnet
from tests.support.corpora import lines_of, read, records, tagger

SHORE, LENDER = "bank%1:17:01::", "bank%1:14:00::"
PROSE = (
    "The old ferry left the north bank of the river at dawn, and the crew, who had not slept for "
    "two nights, rowed it slowly through the reeds until the roofs of the village rose out of "
    "the mist and the first dogs began to bark at them from the landing stage below the mill."
)
TREEBANK = """\
# newdoc id = diary
# sent_id = s1
# a remark with no value
1-2	We've	_	_	_	_	_	_	_	_
1	We	we	PRON	PRP	_	3	nsubj	_	_
2	've	have	AUX	VBP	_	3	aux	_	_
3	saw	saw	VERB	VBD	Tense=Past|Mood=Ind	0	root	_	Note=a  b
3.1	cut	cut	VERB	_	_	_	_	3:conj	_
4	the	the	DET	DT	_	5	det	_	Sense=stale
5	logs	log	NOUN	NNS	_	3	obj	_	SpaceAfter=No
6	.	.	PUNCT	.	_	3	punct	_	_


# sent_id = broken
1	Owls	owl	NOUN

1	Owls	_	_	NNS	_	_	_	_	_
2	#	_	_	NN	_	_	_	_	_

1	She	_	_	_	_	_	_	_	_
2	gave	_	_	_	_	_	_	_	_
3	up	_	_	_	_	_	_	_	_
4	sugar	_	_	_	_	_	_	_	_"""
LETTERS = [
    {"id": "a", "text": "We fished from the muddy river bank.", "author": "Ann", "year": 1990},
    {"id": "b", "text": "=My bank raised\nits fees, as my bank does.", "author": "@Bo", "key": 1},
    {"id": "c", "text": "The poodle barked at an automobile.", "author": "Ann", "year": 1991},
    {"id": "d", "author": "Cy"},
]


@pytest.fixture(scope="module")
def tagged(model):
    return tagger(model)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_units(end, tmp_path):
    content = "\ufeff\nOwls\nhunt.\n \n\nCats nap.\n".replace("\n", end).encode()

    def found(unit):
        return [(record.id, record.text) for record in records(tmp_path, "a.txt", content, unit)]

    assert found(None) == found("line") == [(2, "Owls"), (3, "hunt."), (6, "Cats nap.")]
    assert found("paragraph") == [(2, "Owls\nhunt."), (6, "Cats nap.")]
    assert found("file") == [("a.txt", "\nOwls\nhunt.\n \n\nCats nap.\n")]


@pytest.mark.parametrize(
    ("text", "unit", "joined"),
    [
        (textwrap.fill(PROSE, 70), None, True),
        (textwrap.fill(PROSE, 70), "line", False),
        ("the ferry left the north bank of the river at dawn\n" * 9, None, False),
        (f"{PROSE}\n" * 9, None, False),
        ("the ferry left the north bank of the river at dawn .\n" * 9, None, False),
        ("cheap flights\nriver bank\n" * 9, None, False),
    ],
    ids=range(6),
)
def test_hard_wrapped_prose_is_read_by_paragraphs(text, unit, joined, tmp_path):
    found = [record.text for record in records(tmp_path, "a.txt", text.encode(), unit)]
    assert found == ([text] if joined else text.splitlines())


def test_a_folder_is_read_in_order_and_a_bad_file_stops_nothing(tagged, tmp_path, caplog):
    (tmp_path / "more").mkdir()
    for name, content in {
        "b.TXT": b"Owls hunt.",
        "a.txt.gz": gzip.compress(b"Cats nap."),
        "cut.txt.gz": gzip.compress(b"Dogs bark.")[:-9],
        "more/c.csv": b"id,text,author\nx,Fish swim.,Ann\n",
        "cover.png": b"\x89PNG",
        ".hidden.txt": b"Not this.",
        "out.jsonl.partial": b"",
    }.items():
        (tmp_path / name).write_bytes(content)
    answers = lines_of(tagged(read(tmp_path), tmp_path / "out.jsonl"))
    assert [(a["id"], a["source"], a["text"], a["fields"]) for a in answers] == [
        ("a.txt.gz:1", "a.txt.gz", "Cats nap.", {}),
        ("b.TXT:1", "b.TXT", "Owls hunt.", {}),
        ("cut.txt.gz", "cut.txt.gz", "", {}),
        ("x", "more/c.csv", "Fish swim.", {"author": "Ann"}),
    ]
    assert "Cannot read" in answers[2]["error"]["message"]
    assert "passed over (1), such as 'cover.png'" in caplog.text


def test_fields_of_any_kind_are_kept(tagged, tmp_path):
    content = b'{"text": "Owls.", "words": 1, "source": "web", "x": NaN, "m": {"a": ["\\udce9"]}}\n'
    content += b'{"text": "Cats.", "words": 2, "source": 5, "x": 0.5}\n'
    first, _ = lines_of(tagged(records(tmp_path, "in.jsonl", content), tmp_path / "out.jsonl"))
    assert first["fields"] == {"words": 1, "source": "web", "x": None, "m": {"a": ["\\udce9"]}}
    table = parquet.read_table(tagged(read(tmp_path / "in.jsonl"), tmp_path / "out.parquet"))
    assert table["fields"][1].as_py() == {"words": 2, "source": "5", "x": 0.5, "m": None}


def test_a_models_warnings_are_kept_and_logged(model, tmp_path, caplog):
    german = records(tmp_path, "in.txt", b"Das Gift war sehr stark.\n" * 12)
    (warning,) = lines_of(tagger(model)(german, tmp_path / "out.jsonl"))[11]["warnings"]
    assert caplog.text.count(warning["message"]) == 10
    assert "12 warnings in all had the code not_english" in caplog.text


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_conllu_gains_senses_and_keeps_every_other_byte(mark, end, tagged, tmp_path):
    content = (mark + TREEBANK.replace("\n", end)).encode()
    out = tagged(records(tmp_path, "in.conllu", content), tmp_path / "out.conllu")
    bare = re.sub(rb"\|?Sense\w*=[^|\r\n]*", b"", out.read_bytes())
    assert re.sub(rb"\t(?=\r|\n|\Z)", b"\t_", bare) == content.replace(b"Sense=stale", b"_")
    sentences = conllu.parse(out.read_text("utf-8-sig").replace("a  b", "a b"))
    assert [
        [
            (t["form"], t["misc"]["Sense"].split("%")[0])
            for t in s
            if "Sense" in (t.get("misc") or ())
        ]
        for s in sentences
    ] == [
        [("saw", "saw"), ("logs", "log")],
        [],
        [("Owls", "owl")],
        [("gave", "give_up"), ("up", "give_up"), ("sugar", "sugar")],
    ]
    assert tagged(read(out), tmp_path / "again.conllu").read_bytes() == out.read_bytes()


def test_conllu_is_known_by_its_content_and_gives_text_and_fields(tmp_path):
    first, broken, third, _ = records(tmp_path, "no suffix", TREEBANK.encode())
    assert (first.id, first.text) == ("s1", "We've saw the logs.")
    assert (broken.id, broken.place) == ("broken", "line 14")
    assert "nine more columns" in broken.fault
    assert third.fields == {"newdoc id": "diary"}


def test_a_folders_treebanks_are_joined_and_a_phrase_is_counted_once(tagged, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    for name in ("a.conllu", "b.conllu"):
        (tmp_path / "in" / name).write_text(TREEBANK, "utf-8-sig")
    out = tagged(read(tmp_path / "in"), tmp_path / "out.conllu")
    assert len(conllu.parse(out.read_text("utf-8-sig"))) == 8
    assert ["give_up", "2"] in printed(capsys, "count", out, "--by", "lemma")


@pytest.fixture(scope="module")
def outputs(tagged, tmp_path_factory):
    folder = tmp_path_factory.mktemp("letters")
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in LETTERS))
    kinds = ("jsonl", "parquet", "csv", "conllu")
    return {kind: tagged(read(folder / "in.jsonl"), folder / f"out.{kind}") for kind in kinds}


def printed(capsys, *arguments):
    assert main(list(map(str, arguments))) == 0
    return [line.split("\t") for line in capsys.readouterr().out.splitlines()]


def test_csv_has_a_row_for_each_word_and_no_formula(outputs):
    with outputs["csv"].open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    row = next(row for row in rows if row["key"] == LENDER)
    assert [row[name] for name in ("id", "left", "word", "right", "author", "fields.key")] == [
        *("b", "'=My ", "bank", " raised its fees, as my bank does.", "'@Bo", "1")
    ]
    assert len(rows) == 1 + sum(len(a.get("words", ())) for a in lines_of(outputs["jsonl"]))
    assert (rows[-1]["author"], rows[-1]["error"][:7]) == ("Cy", "line 4:")


def test_other_text_becomes_conllu_that_spells_it(outputs):
    first = conllu.parse(outputs["conllu"].read_text())[0]
    assert first.metadata["text"] == LETTERS[0]["text"]
    assert [token["form"] for token in first][-2:] == ["bank", "."]
    assert (first[-2]["misc"]["Sense"], first[-2]["misc"]["SpaceAfter"]) == (SHORE, "No")


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "csv", "conllu"])
def test_find_and_count_read_every_output_alike(kind, outputs, capsys):
    out = outputs[kind]
    assert printed(capsys, "find", LENDER, out) == [
        ["in.jsonl", "b", "'=My bank raised its fees, as my bank does."]
    ]
    assert printed(capsys, "count", out)[:2] == [["sense", "count"], [LENDER, "2"]]
    assert printed(capsys, "count", out, "--by", "lemma")[1] == ["bank", "3"]
    assert [LENDER, "'@Bo", "2"] in printed(capsys, "count", out, "--by", "Author")
    by_year = printed(capsys, "count", out, "--by", "supersense", "--by", "year")
    assert ["noun.animal", "1991", "1"] in by_year


def test_find_widens_to_synonyms_and_hyponyms_and_narrows_by_confidence(outputs, capsys):
    def ids(key, *flags):
        return [row[1] for row in printed(capsys, "find", key, outputs["jsonl"], *flags)]

    assert (ids("car.n.01"), ids("car.n.01", "--synonyms")) == ([], ["c"])
    assert ids("animal.n.01", "--hyponyms") == ["c"]
    ((line,),) = printed(capsys, "find", SHORE, outputs["jsonl"], "--json")
    confidence = json.loads(line)["confidence"]
    assert ids(SHORE, "--min-confidence", confidence) == ["a"]
    assert ids(SHORE, "--min-confidence", confidence + 1e-5) == []


def test_a_long_record_gives_a_short_passage(tagged, tmp_path, capsys):
    text = f"{PROSE} {PROSE} A poodle slept. {PROSE} {PROSE}"
    out = tagged(records(tmp_path, "a.txt", text.encode()), tmp_path / "out.jsonl")
    ((_, _, passage),) = printed(capsys, "find", "poodle.n.01", out)
    assert "A poodle slept." in passage
    assert f" {passage} " in text
    assert 550 < len(passage) <= 606


def test_questions_that_cannot_be_answered_say_why(outputs, capsys):
    for arguments, words in [
        (["count", outputs["jsonl"].with_name("in.jsonl")], "line 1: this is not what"),
        (["count", outputs["csv"], "--by", "writer"], "Count by author, "),
        (["count", outputs["csv"], "--min-confidence", "50"], "from 0 to 1"),
        (["find", "bank", outputs["csv"]], SHORE),
    ]:
        assert main(list(map(str, arguments))) == 1
        assert words in capsys.readouterr().err


def test_supersenses_are_wordnets_lexicographer_files():
    if not (listed := find_wordnet() / "lexnames").is_file():
        pytest.skip("this copy of WordNet has no lexnames")
    assert [line.split()[1] for line in listed.read_text().splitlines()] == list(SUPERSENSES)
    assert (supersense(SHORE), supersense("k8s-pod")) == ("noun.object", None)


def test_one_stray_nul_does_not_make_a_file_binary(tmp_path):
    assert [record.text for record in records(tmp_path, "a.txt", b"Owls.\0\n")] == ["Owls.\0"]


def test_a_field_of_an_older_csv_may_have_the_name_of_a_newer_column(tmp_path, capsys):
    header = "id,source,left,word,right,key,confidence,lemma,error,usage\n"
    (tmp_path / "old.csv").write_text(f"{header}1,a,,bank,,{SHORE},0.5,bank,,daily\n")
    assert printed(capsys, "count", tmp_path / "old.csv", "--by", "usage")[1] == [
        SHORE,
        "daily",
        "1",
    ]


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "csv", "conllu"])
def test_a_vocabulary_list_has_one_row_for_each_meaning(kind, outputs, capsys):
    header, *rows = printed(capsys, "count", outputs[kind], "--by", "meaning", "--details")
    assert header == ["meaning", "lemma", "count", "definition", "translations", "sentence"]
    assert len({row[0] for row in rows}) == len(rows)
    (shore,) = (row for row in rows if row[0] == SHORE)
    assert shore[1:3] + shore[4:] == ["bank", "1", "", LETTERS[0]["text"]]
    assert shore[3].startswith("sloping land")
    assert printed(capsys, "find", "--meaning", outputs[kind]) == [header, *rows]
    _, *banks = printed(capsys, "find", "Bank", "--meaning", outputs[kind])
    assert banks == [row for row in rows if row[1] == "bank"]


def test_an_output_with_no_meanings_or_sentences_gives_them_too(tmp_path, capsys):
    sense = {"key": "give_up%2:42:00::", "confidence": 0.4, "definition": "to stop"}
    word = {"start": 15, "end": 22, "lemma": "give_up", "sense": sense}
    record = {"id": 1, "text": "It rained. She gave up. He won.", "words": [word]}
    (tmp_path / "old.jsonl").write_text(json.dumps(record))
    _, row = printed(capsys, "count", tmp_path / "old.jsonl", "--details")
    assert row == [meaning_of(sense["key"]), "give_up", "1", "to stop", "", "She gave up."]


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "csv", "conllu"])
def test_the_uses_that_need_a_look_can_be_listed(kind, fast, tmp_path, capsys):
    content = b"The zorble slept.\nThey made a run.\nPoodles.\n"
    out = tagger(fast)(records(tmp_path, "in.txt", content), tmp_path / f"out.{kind}")

    def ids(*arguments):
        return [row[1] for row in printed(capsys, "find", *arguments, out)]

    assert (
        ids("--reason", "not_in_inventory") == ids("--reason=not_in_inventory", "Zorble") == ["1"]
    )
    assert ids("--reason", "name") == []
    assert ids("--max-confidence", "0.9", "run") == ["2"]
    assert ids("--max-confidence", "0.5", "poodle") == []
    assert ["not_in_inventory", "1"] in printed(capsys, "count", out, "--by", "reason_code")
    assert "zorble" not in str(printed(capsys, "count", out, "--by", "lemma"))
