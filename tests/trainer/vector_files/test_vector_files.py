"""Files in the published layouts. They are written here; the real ones are gigabytes."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metasense.store.errors import ResourceError
from metasense.store.senses.wordnet import read_wordnet
from metasense.trainer.vector_files.key_matching import match_keys, read_key_map
from metasense.trainer.vector_files.reading import read_vectors
from tests.support import tiny

KEYS = [tiny.RIVER_BANK, tiny.MONEY_BANK]
VECTORS = np.array([[0.6, 0.8, 0], [0, -3, 4]], np.float32)
TEXT = f"{KEYS[0]} 0.6 0.8 0\n{KEYS[1]} 0 -3e0 4.0\n"


def binary(ending=b"\n"):
    rows = (
        b"%s %s%s" % (k.encode(), v.tobytes(), ending) for k, v in zip(KEYS, VECTORS, strict=True)
    )
    return b"2 3\n" + b"".join(rows)


def npz(**arrays):
    content = io.BytesIO()
    np.savez_compressed(content, **{"labels": KEYS, "vectors": VECTORS} | arrays)
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


LAYOUTS = {
    "no header": TEXT.encode(),
    "header": f"2 3\n{TEXT}".encode(),
    "header the other way round": f"3 2\n{TEXT}".encode(),
    "as people save it": f"\ufeff\n2 3 \n\n{TEXT}\n".replace(" ", "\t")
    .replace("\n", "\r\n")
    .encode(),
    "binary": binary(),
    "binary without line ends": binary(b""),
    "npz": npz(),
    "npz by column, bytes": npz(labels=np.array(KEYS, "S"), vectors=np.asfortranarray(VECTORS)),
    "gz": gzip.compress(binary()),
    "bz2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zip": zipped({"v.txt": TEXT, "README.md": "Hello", "__MACOSX/._v.txt": "x"}),
    "npz in zip": zipped({"v.npz": npz()}),
    "tar": tarred({"ares/LICENSE": b"x", "ares/v.txt": f"2 3\n{TEXT}".encode()}),
}


def read(folder, content, member=None):
    (folder / "vectors").write_bytes(content)
    return read_vectors(folder / "vectors", member)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_alike(layout, tmp_path):
    file = read(tmp_path, LAYOUTS[layout])
    assert list(file.places) == KEYS
    np.testing.assert_allclose(file.vectors, [[0.6, 0.8, 0], [0, -0.6, 0.8]], atol=1e-7)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"a 1 2\n\nb 1\n", "line 3: b has 1 values"),
        (b"a 1 2\nb nan 1\n", "line 2: b has a NaN"),
        (b"a 1 2\nb 1 2\na 3 4\n", "line 3: a was already at line 1"),
        (b"a 1,5 2\n", "line 1: could not convert"),
        (b"a,1,2\n", "line 1: 'a,1,2' has no values"),
        (b"\xe9 1 2\n", "line 1: this is not UTF-8"),
        (TEXT.encode("utf-16"), "UTF-8"),
        (b"5 2\na 1 2\n", "promises 5 vectors"),
        (b"", "no vectors"),
        (binary()[:-6], "vector 2 of 2: cut off"),
        (gzip.compress(TEXT.encode())[:-9], "Cannot read"),
        (npz(labels=np.array(KEYS, object)), "Pickles are never read"),
        (pickle.dumps(VECTORS), "Pickles are never read"),
        (npz(labels=KEYS[:1]), "do not fit"),
        (zipped({"a.txt": TEXT, "b.txt": TEXT}), "holds a.txt, b.txt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named_with_their_place(content, words, tmp_path):
    with pytest.raises(ResourceError, match=words):
        read(tmp_path, content)


def test_keys_are_read_as_gensim_writes_them(tmp_path):
    keys = ["New\xa0York", "bank\xa0", "bank", "in\xadto", "\u3000", "a\u2028b", "a\x85b", "👩‍🔬"]
    vectors = pytest.importorskip("gensim.models").KeyedVectors(3)
    vectors.add_vectors(keys, np.arange(1, 25, dtype="f4").reshape(8, 3))
    for as_binary in (False, True):
        vectors.save_word2vec_format(tmp_path / "vectors", binary=as_binary)
        file = read_vectors(tmp_path / "vectors")
        assert list(file.places) == keys
        np.testing.assert_allclose(file.vectors, vectors.get_normed_vectors(), atol=1e-6)


def test_a_member_can_be_named(tmp_path):
    archive = tarred({"data/a.txt": b"a 1\n", "data/b.txt": b"b 1\n"})
    assert list(read(tmp_path, archive, "b.txt").places) == ["b"]


@given(
    st.sampled_from(list(LAYOUTS)), st.integers(0, 600), st.binary(max_size=3), st.integers(0, 9)
)
def test_a_damaged_file_gives_unit_vectors_or_a_clear_error(
    tmp_path_factory, layout, at, junk, lost
):
    content = LAYOUTS[layout]
    at %= len(content)
    try:
        file = read(tmp_path_factory.mktemp("fuzz"), content[:at] + junk + content[at + lost :])
    except ResourceError:
        return
    np.testing.assert_allclose(np.linalg.norm(file.vectors, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("key", "lemmas"),
    [
        ("BANK%1:17:00::", ["bank"]),
        ("bank.n.01", ["bank", "shore"]),
        ("00000002-n", ["bank", "shore"]),
        ("wn:00000010a", ["muddy"]),
        ("bank#7", ["bank"]),
    ],
)
def test_keys_of_every_kind_find_their_senses(key, lemmas, world, tmp_path, caplog):
    inventory = read_wordnet(world.places.wordnet).inventory
    (tmp_path / "map").write_text(f"bank#7\t{tiny.RIVER_BANK}\r\n")
    file = read(tmp_path, f"{key} 1 0\nstranger 0 1\n".encode())
    with caplog.at_level("INFO", "metasense"):
        index = match_keys("a", file, read_key_map(tmp_path / "map"), inventory)
    assert [inventory.lemmas[row] for row in np.flatnonzero(index >= 0)] == lemmas
    assert f"cover {len(lemmas)} of 13 senses; 1 unknown keys, such as stranger" in caplog.text


def test_two_spellings_of_one_sense_are_a_duplicate(world, tmp_path):
    file = read(tmp_path, b"bank.n.01 1 0\nshore%1:17:00:: 0 1\n")
    with pytest.raises(ResourceError, match=r"line 2: .* line 1 gave already"):
        match_keys("a", file, {}, read_wordnet(world.places.wordnet).inventory)
