"""Released stores keep opening, whole.

Each `store-vN-reading.json` holds what the release that wrote its store answered.
"""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import metasense
from metasense.store.format.hdf5 import read_arrays, write_arrays
from metasense.store.format.layout import FORMAT_VERSION
from metasense.store.format.storage import read_store, write_store
from tests.support import FIXTURES, tiny

STORES = [FIXTURES / f"store-v{version}-reading.h5" for version in range(1, FORMAT_VERSION + 1)]
NEWEST = STORES[-1]


def arrays(path):
    return read_arrays(path, FORMAT_VERSION).arrays


def assert_answers_as_recorded(store, recorded, folder):
    wordnet = tiny.write_wordnet(folder / "wordnet")
    model = metasense.load(store, encoder=str(FIXTURES / "tiny-bert"), wordnet=wordnet)
    expected = json.loads(recorded.with_suffix(".json").read_text())
    for text, words in expected["disambiguate"].items():
        found = [word.sense.key for word in model.disambiguate(text) if word.sense]
        # Text rules change, so other words may be found too, and the confidences may move.
        assert {key for _, _, key, _ in words if key} <= set(found)
    compared = model.wic("bank", "The river bank flooded.", "My bank lends money.")
    assert compared.same_sense == (expected["wic"] >= 0.5)
    nearest = [[sense.key, sense.similarity] for sense in model.neighbours("bank.n.01", 4)]
    assert nearest == [pytest.approx(sense, abs=1e-3) for sense in expected["neighbours"]]


@pytest.mark.parametrize("path", STORES, ids=lambda path: path.stem)
def test_a_store_of_each_format_gives_the_senses_that_it_gave(path, tmp_path):
    assert_answers_as_recorded(path, path, tmp_path)


@pytest.mark.parametrize("path", STORES, ids=lambda path: path.stem)
def test_it_still_does_when_written_again(path, tmp_path):
    write_store(read_store(path), tmp_path / "again.h5")
    assert_answers_as_recorded(tmp_path / "again.h5", path, tmp_path)


def test_format_1_loses_no_array_and_no_record(tmp_path):
    write_store(read_store(FIXTURES / "store-v1.h5"), tmp_path / "again.h5")
    old, new = arrays(FIXTURES / "store-v1.h5"), arrays(tmp_path / "again.h5")
    about = json.loads(old.pop("header").tobytes())["about"]
    # An array may have gained entries, as the cues' weights have.
    for name, array in old.items():
        assert any(kept.tobytes().startswith(array.tobytes()) for kept in new.values()), name
    assert about.items() <= metasense.load(tmp_path / "again.h5").describe().about.items()


def test_the_newest_format_is_written_name_for_name(tmp_path):
    write_store(read_store(NEWEST), tmp_path / "again.h5")
    old, new = arrays(NEWEST), arrays(tmp_path / "again.h5")
    old_header, new_header = (json.loads(a.pop("readers/0/header").tobytes()) for a in (old, new))
    cues = "readers/0/context/cue_weights"  # A cue that the reader lacks gets no weight.
    old[cues] = np.append(old[cues], 0)
    np.testing.assert_equal({name: new[name] for name in old}, old)
    given = {pair for pair in old_header.pop("thresholds").items() if pair[1] is not None}
    assert given <= new_header.pop("thresholds").items()
    assert (old_header | {"text_rules": 2}).items() <= new_header.items()


def test_an_unknown_part_is_passed_over(tmp_path):
    later = {"space/later": np.arange(3), "readers/0/later/weights": np.ones(2)}
    write_arrays(tmp_path / "s.h5", FORMAT_VERSION, arrays(NEWEST) | later)
    assert_answers_as_recorded(tmp_path / "s.h5", NEWEST, tmp_path)


def test_a_reader_of_another_space_is_refused(tmp_path):
    write_store(read_store(NEWEST), tmp_path / "alone.h5", with_space=False)
    with pytest.raises(metasense.StoreError, match=r"fitted to the sense space .*metasense train"):
        read_store(tmp_path / "alone.h5")


@given(st.integers(0, NEWEST.stat().st_size - 1), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(tmp_path_factory, at, change):
    content, path = bytearray(NEWEST.read_bytes()), tmp_path_factory.mktemp("fuzz") / "s.h5"
    content[at] ^= change
    path.write_bytes(content)
    try:
        read_store(path)
    except metasense.StoreError:
        return
    np.testing.assert_equal(arrays(path), arrays(NEWEST))


def invert_the_vectors(file):
    file["space/vectors/values"].write_direct(~file["space/vectors/values"][()])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda file: file.attrs.modify("format_version", 99), "version 99.*Upgrade MetaSense"),
        (lambda file: file.attrs.pop("format"), "not a MetaSense store"),
        (lambda file: file.pop("readers/0/context/prior"), "damaged"),
        (invert_the_vectors, "checksum"),
    ],
)
def test_a_changed_store_is_refused_with_its_cause(change, words, tmp_path):
    path = Path(shutil.copy(NEWEST, tmp_path))
    with h5py.File(path, "r+") as file:
        change(file)
    with pytest.raises(metasense.StoreError, match=words):
        read_store(path)
