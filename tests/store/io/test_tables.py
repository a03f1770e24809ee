"""CSV and TSV tables, and the columns of a glossary."""

import csv
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metasense.store.errors import ResourceError
from metasense.store.io.tables import Columns, read_table
from metasense.trainer.glossary.entries import read_glossary

TEXT = Columns(("text",), ("id",))


def rows(content, name="in.csv"):
    return list(read_table(io.StringIO(content, newline=""), name, TEXT))


@pytest.mark.parametrize(
    "texts",
    [
        ['"It was dark, she wrote.', "Owls hunt.", "", 'The pipe is 3"', "Cats nap."],
        ['"Wait," she said.', '"Not now."', "Owls hunt."],
        ['"Not now."', '"Wait, please."', 'A 3" pipe.'],
        ['"Not now."', "Owls hunt, too."],
        ['"Never closed', *["Owls hunt."] * 300],
    ],
)
@pytest.mark.parametrize("layout", ["{id}\t{text}", "{text}\t{id}", "{id}\t{text}\tnote"])
def test_plain_tsv_has_no_quoting(texts, layout):
    lines = [layout.format(id=n, text=text) for n, text in [("id", "text"), *enumerate(texts)]]
    assert [(row.cells["text"], row.fault) for row in rows("\r\n".join(lines))] == [
        (text, None) for text in texts
    ]


def test_a_tsv_of_one_column_keeps_its_commas_and_lines():
    found = rows('text\n"Owls hunt, at night.\nA pipe of 3"\n', "in.tsv")
    assert [row.cells["text"] for row in found] == ['"Owls hunt, at night.', 'A pipe of 3"']


@given(
    st.lists(st.text('ab",;\n', min_size=1), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_spreadsheet_writes_reads_back(texts, delimiter, quoting):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=delimiter, quoting=quoting)
    writer.writerows([("id", "text", "note"), *((n, text, "x") for n, text in enumerate(texts))])
    assert [row.cells["text"] for row in rows(content.getvalue())] == texts


def test_bad_quoting_costs_one_row_which_keeps_its_id():
    found = rows('id,text\na,"Never closed\nb,Owls hunt.\nc,"Cats, too."\nd,One, two\n')
    assert [(row.line, row.cells["id"], bool(row.fault)) for row in found] == [
        (2, "a", True),
        (3, "b", False),
        (4, "c", False),
        (5, "d", True),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Letters,,\nKind:,prose,\n\nid,writer,text\na,Ann,Owls hunt.\n",
        "sep=;\nid;text\na;Owls hunt.\n",
        "id,kind,text\na,text,Owls hunt.\n",
        "id,Text,text\na,,Owls hunt.\n",
    ],
)
def test_the_header_and_the_exact_name_are_found(content):
    assert [row.cells["text"] for row in rows(content)] == ["Owls hunt."]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("type,lang,text\ntext,en,Owls hunt.\ntext,id,Pagi.\n", ["Owls hunt.", "Pagi."]),
        ('id,text\n1,"Export:\nname, id, text, date"\n', ["Export:\nname, id, text, date"]),
    ],
)
def test_no_row_displaces_the_header(content, texts):
    assert [row.cells["text"] for row in rows(content)] == texts


@pytest.mark.parametrize("second", ["id,writer,text", "year,writer,text"])
def test_a_title_that_names_the_column_is_the_header_and_misreads_nothing(second):
    found = rows(f"Kind,Text,\n{second}\na,Ann,Owls hunt.\n")
    assert [row.fault[:10] for row in found] == ["more cells"] * 2


@pytest.mark.parametrize(
    "content",
    [
        "sender,type,content\nAnn,text,Owls hunt.\nBo,image,A photo.\n",
        "Chat\n,type,content\n0,text,Owls hunt, too.\n",
        "type;content\ntext;Owls hunt.\n",
    ],
)
def test_a_table_without_the_column_is_refused_with_its_own(content):
    with pytest.raises(ResourceError, match=r"Its columns are .*'type', 'content'"):
        rows(content)


@pytest.mark.parametrize(
    ("content", "words"),
    [("text,text\na,b\n", "Rename one"), ("x" * 150_000 + ",b\n", "no header"), ("", "no header")],
    ids=range(3),
)
def test_a_table_with_no_clear_column_is_refused(content, words):
    with pytest.raises(ResourceError, match=words):
        rows(content)


@pytest.mark.parametrize("first", ['"Wait," she said.', '"Wait, now."'])
def test_a_long_table_is_not_held(first):
    lines = ("id\ttext\n" if n == 0 else f"{n}\t{first}\n" for n in range(20_000))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_table(lines, "in.tsv", TEXT)) == 19_999
        assert tracemalloc.get_traced_memory()[1] < 500_000
    finally:
        tracemalloc.stop()


def glossary(folder, content):
    (folder / "terms.csv").write_text(content)
    return read_glossary(folder / "terms.csv")


def test_ids_are_made_from_the_terms(tmp_path):
    lines = "Term,Part of speech,Definition\nReplica Set,noun,a\npod,noun,b\nPod,verb,c\n"
    assert [entry.id for entry in glossary(tmp_path, lines)] == ["replica_set", "pod", "pod-2"]


def test_the_exact_name_wins_and_other_columns_are_kept(tmp_path):
    header = "Key,ID,gloss,Term,pos,definition,Example 1,Example 2,Owner\n"
    (entry,) = glossary(tmp_path, header + "yes,n1,Knoten,node,noun,a machine,One.,Two.|Three.,Bo")
    assert (entry.id, entry.definition) == ("n1", "a machine")
    assert entry.examples == ("One.", "Two.", "Three.")
    assert entry.fields == {"Key": "yes", "gloss": "Knoten", "Owner": "Bo"}


def test_a_quotation_mark_loses_no_sense(tmp_path):
    lines = 'term\tpos\tdefinition\texample\njob\tnoun\ta task\t"Run it\nbay\tnoun\ta slot\tOf 5"\n'
    assert [entry.examples for entry in glossary(tmp_path, lines)] == [('"Run it',), ('Of 5"',)]


@pytest.mark.parametrize(("written", "weight"), [("0,500", 0.5), ("2,5", 2.5), ("1000", 1000)])
def test_a_weight_may_have_a_decimal_comma_unless_that_is_ambiguous(written, weight, tmp_path):
    table = 'term,pos,definition,weight\npod,noun,a group,"{}"\n'
    assert glossary(tmp_path, table.format(written))[0].weight == weight
    with pytest.raises(ResourceError, match=r"line 2.*ambiguous\. Write 1000 or 1\."):
        glossary(tmp_path, table.format("1,000"))


def test_a_glossary_may_be_a_json_array_in_another_encoding(tmp_path):
    content = '[{"term": "café", "pos": "n", "definition": "a"},\n{"term": "pod"}]'
    (tmp_path / "terms.json").write_text(content, "cp1252")
    with pytest.raises(ResourceError, match="--encoding"):
        read_glossary(tmp_path / "terms.json")
    with pytest.raises(ResourceError, match="item 2: `pos` is missing"):
        read_glossary(tmp_path / "terms.json", "cp1252")
