"""`tag` reads HTML, Markdown, subtitles and JSON arrays as what they are."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metasense.store.errors import ResourceError
from metasense.store.lang.english import fold
from tests.support.corpora import lines_of, read, records, tagger

PAGE = """\
<!DOCTYPE html>
<html><head>
<style>
p { color: green; }
</style>
<script>
if (count < limit) { return window; }
</script></head>
<body><a
   class="button large" href="/help">Help</a>
<p>The <b>riv</b>er
flooded the caf&eacute;.</p><p>Type &lt;owl&gt; or <code>import table</code>.</p>
<pre><code>print(value)
</code></pre><div class="highlight"><pre>break</pre></div><pre>Roses bloom.</pre>
<video controls autoplay></video><![if old]><!-- secret -->
</body></html>
"""
POST = """\
---
title: Post
layout: default
---
# Crème owls

The _river_ flooded `the cellar`. See [the map](maps/north.png "North side")
or <b>shout</b>.

```python
import table

print(value)
```

---
Note: roses bloom.

---

| fruit | <cost and rain> |
| --- | --- |

<div class="wide note">Cats nap.</div>

[label]: notes/private.html
"""
SRT = """\
1
00:00:01,000 --> 00:00:03,000
We sat down on the
bank

2
00:00:03,000 --> 00:00:05,000
<i>of the river, and she gave</i>

3
00:00:05,000 --> 00:00:06,500
up smoking.

Owls hunt.
"""
VTT = """\
WEBVTT
Kind: captions

STYLE
::cue { color: green }

NOTE checked by
the editor

opening scene
00:01.000 --> 00:03.000 align:start position:0%
<v.loud Mary>Owls hunt.

NOTE second thought

00:04.000 --> 00:05.000
NOTE the cats.
"""


@pytest.fixture
def answers(model, tmp_path):
    def tag(name, content, unit=None):
        found = records(tmp_path, name, content.encode(), unit)
        tagged = lines_of(tagger(model)(found, tmp_path / "out.jsonl"))
        for answer in tagged:
            for word in answer["words"]:
                assert word["text"] == answer["text"][word["start"] : word["end"]]
        return tagged

    return tag


def lemmas(answer):
    return " ".join(word["lemma"] or fold(word["text"]) for word in answer["words"])


def test_html_is_read_by_blocks(answers):
    found = answers("page.HTML", PAGE)
    assert [(answer["id"], lemmas(answer)) for answer in found] == [
        (9, "help"),
        (11, "river flood cafe"),
        (12, "type owl"),
        (14, "rose bloom"),
    ]
    assert found[1]["text"] == "The <b>riv</b>er\nflooded the caf&eacute;."


def test_markdown_is_read_by_blocks(answers):
    assert [lemmas(answer) for answer in answers("post.md", POST)] == [
        *("creme owl", "river flood see map shout", "note rose bloom"),
        *("fruit", "cost rain", "cat nap"),
    ]


@pytest.mark.parametrize(("name", "content"), [("a.html", PAGE), ("a.md", POST)])
def test_a_whole_document_keeps_its_own_offsets(name, content, answers):
    (whole,) = answers(name, content, "file")
    assert whole["text"] == content
    by_block = [word["text"] for answer in answers(name, content) for word in answer["words"]]
    assert [word["text"] for word in whole["words"]] == by_block


def test_blocks_of_one_line_have_ids_of_their_own(tmp_path):
    found = records(tmp_path, "a.html", b"<p>Owls.</p><p> Cats.</p>\n<li>Dogs.")
    assert [(r.id, r.text) for r in found] == [(1, "Owls."), ("1.2", "Cats."), (2, "Dogs.")]


def test_a_cue_keeps_its_times_and_is_read_with_its_neighbours(answers):
    first, second, third = answers("film.srt", SRT)
    assert first["fields"] == {"cue": "1", "start_time": "00:00:01,000", "end_time": "00:00:03,000"}
    assert first["text"] == "We sat down on the\nbank"
    assert first["words"][-1]["sense"]["key"] == "bank%1:17:01::"
    assert (lemmas(second), lemmas(third)) == ("river give_up", "smoke owl hunt")


def test_webvtt_has_words_in_its_cues_alone(answers):
    assert [(a["fields"]["cue"], lemmas(a)) for a in answers("film.vtt", VTT)] == [
        ("opening scene", "owl hunt"),
        (None, "note cat"),
    ]


@pytest.mark.parametrize("content", [PAGE, POST, SRT, VTT], ids=["html", "md", "srt", "vtt"])
def test_a_document_reads_alike_as_windows_saves_it(content, request, tmp_path):
    name = f"a.{request.node.callspec.id}"
    clean = list(records(tmp_path, name, content.encode()))
    saved = content.replace("\n", "\r\n").encode("utf-8-sig")
    assert list(records(tmp_path, name, saved)) == clean


def test_a_folder_of_documents_is_read(tmp_path):
    for name, content in {"a.srt": SRT, "b.vtt": VTT, "c.htm": PAGE, "d.markdown": POST}.items():
        (tmp_path / name).write_text(content, "utf-8")
    assert [r.id for r in read(tmp_path)][2:6] == ["a.srt:11", "b.vtt:11", "b.vtt:16", "c.htm:9"]


@given(
    st.sampled_from(["a.html", "a.md"]),
    st.lists(st.sampled_from([*"<>&;`*[]()!#|\n é", "<p>", "</a>", "<![", "&amp;", "owl", "\n\n"])),
    st.sampled_from([None, "file"]),
)
def test_excerpts_stay_in_order_inside_their_record(tmp_path_factory, name, parts, unit):
    for record in records(tmp_path_factory.mktemp("fuzz"), name, "".join(parts).encode(), unit):
        edges = [0, *(edge for excerpt in record.excerpts for edge in excerpt[:2])]
        assert sorted([*edges, len(record.text)]) == [*edges, len(record.text)]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "no suffix"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_gives_every_object(name, indent, tmp_path):
    rows = [{"id": "a", "text": "Owls hunt."}, {"text": "Cats nap."}, 7]
    found = records(tmp_path, name, json.dumps(rows, indent=indent).encode())
    assert [(record.id, record.text, bool(record.fault)) for record in found] == [
        ("a", "Owls hunt.", False),
        (2, "Cats nap.", False),
        (3, "", True),
    ]


def test_a_broken_json_array_names_its_line(tmp_path):
    with pytest.raises(ResourceError, match=r"JSON array.*line 3"):
        list(records(tmp_path, "a.json", b'\n[{"text": "Owls."}\n{"text": "Cats."}]'))
