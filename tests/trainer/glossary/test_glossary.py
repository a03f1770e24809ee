"""A field's own senses, placed with the bundled model's projections."""

import json

import pytest

import metasense
from metasense.app.cli import main
from metasense.store.errors import ResourceError
from metasense.trainer.glossary.entries import read_glossary

CSV = """id,lemma,pos,definition,examples
k8s-pod,pod,noun,"a group of containers, run together on one server",The pod crashed.|Stop the pod.
pea-pod,pod,noun,the green case that holds the seeds of a pea plant,
k8s-set,replica set,noun,a controller that keeps copies of a program running,
aws-s3,S3,noun,a cloud service that stores files,
"""
ROWS = [
    {
        "ID": "k8s-pod",
        "lemma": "pod",
        "part of speech": "NOUN",
        "definition": "a group of containers, run together on one server",
        "examples": ["The pod crashed.", "Stop the pod."],
    }
]


def read(folder, text, encoding="utf-8"):
    (folder / "terms").write_bytes(text.encode(encoding))
    entries = read_glossary(folder / "terms", encoding)
    return [(e.id, e.lemma, e.pos, e.definition, e.examples) for e in entries]


def test_files_as_people_save_them_read_alike(tmp_path):
    clean = read(tmp_path, CSV)
    saved = "Our terms\n\n" + CSV.replace("id,lemma,pos", "ID,Lemma,Part of speech") + ",,,,\n"
    assert read(tmp_path, saved.replace("\n", "\r\n"), "utf-8-sig") == clean
    for delimiter in ";\t":
        other = CSV.replace(",", delimiter).replace(f"{delimiter} run", ", run")
        assert read(tmp_path, other, "utf-16") == clean
    assert read(tmp_path, "\n" + json.dumps(ROWS[0]) + "\n\n") == clean[:1]
    assert read(tmp_path, CSV + "x,y,noun,a 👩‍🔬,")[-1][3] == "a 👩‍🔬"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CSV + "aws-s3,bucket,noun,a store,", "line 6: the id aws-s3 was already on line 5"),
        (CSV + "x,y,thing,z,", "line 6: 'thing' is not a part of speech"),
        (CSV + "x,y,noun,,", "line 6: `definition` is missing"),
        (CSV + "x,y,noun,a, b, c", "line 6: more cells"),
        (CSV + 'x,y,noun,"unclosed\nz,y,noun,more', "line 7: unexpected end"),
        ("a,b\n1,2", "no header"),
        (json.dumps(ROWS[0]) + "\n{", "line 2: It is not one whole JSON object"),
    ],
    ids=range(7),
)
def test_faults_are_named_with_their_line(text, words, tmp_path):
    with pytest.raises(ResourceError, match=words):
        read(tmp_path, text)


@pytest.mark.parametrize("with_wordnet", [False, True])
def test_a_glossary_store_tells_its_terms_apart(with_wordnet, tmp_path):
    (tmp_path / "terms.csv").write_text(CSV)
    flags = ["--glossary", str(tmp_path / "terms.csv"), *["--with-wordnet"] * with_wordnet]
    assert main(["train", *flags, "--out", str(tmp_path / "terms.h5")]) == 0
    model = metasense.load(tmp_path / "terms.h5")
    words = model.disambiguate("The replica sets restart pods on the server, with logs in S3.")
    keys = {word.text: word.sense and word.sense.key for word in words}
    assert [keys[text] for text in ("replica sets", "pods", "S3")] == [
        "k8s-set",
        "k8s-pod",
        "aws-s3",
    ]
    assert bool(keys["server"]) is with_wordnet
    (pod,) = model.disambiguate("She picked peas in the garden and opened each pod.", ["pod"])
    assert "seeds" in pod.sense.definition or "fruit" in pod.sense.definition
    assert model.sense("aws-s3").definition == "a cloud service that stores files"
