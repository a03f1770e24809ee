"""The two promises: released programs keep working, and released stores keep opening."""

import json
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import metasense
from metasense.store.format.layout import FORMAT_VERSION
from metasense.store.format.storage import read_store, write_store

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORES = [FIXTURES / f"store-v{version}.h5" for version in range(1, FORMAT_VERSION + 1)]


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, node: found.update({name: node[()]} if hasattr(node, "shape") else {})
        )
    return found


def test_the_openapi_document_is_the_committed_one(server):
    """To add to the API, save /openapi.json over the fixture. Nothing may leave it."""
    served, committed = (
        server.http.get("/openapi.json").json(),
        json.loads((FIXTURES / "openapi.json").read_text()),
    )
    assert served["paths"] == committed["paths"]
    assert served["components"] == committed["components"]


def test_the_documented_examples_are_answered(server):
    document = server.http.get("/openapi.json").json()
    posts = {path: item["post"] for path, item in document["paths"].items() if "post" in item}
    assert len(posts) == 5
    for path, operation in posts.items():
        name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].split("/")[
            -1
        ]
        for example in document["components"]["schemas"][name]["examples"]:
            assert "error" not in server.post(path, **example).raise_for_status().text


def test_fuzzing_by_the_schema_finds_no_failure(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += [
        "--checks",
        checks,
        "--seed",
        "0",
        "--max-examples",
        "25",
        "--phases",
        "examples,coverage,fuzzing",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-5000:]


@pytest.mark.parametrize("path", STORES, ids=lambda path: path.name)
def test_a_store_of_each_format_opens_whole(path, tmp_path):
    write_store(read_store(path), tmp_path / "again.h5")
    np.testing.assert_equal(datasets(tmp_path / "again.h5"), datasets(path))
    model = metasense.load(path)
    assert [sense.key for sense in model.senses("bank")] == ["bank%1:17:00::", "bank%1:14:00::"]
    assert len(model.neighbours("bank.n.01", 50)) == 12


@given(st.integers(0, STORES[-1].stat().st_size - 1), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(tmp_path_factory, at, change):
    content, path = bytearray(STORES[-1].read_bytes()), tmp_path_factory.mktemp("fuzz") / "s.h5"
    content[at] ^= change
    path.write_bytes(content)
    try:
        write_store(read_store(path), path)
    except metasense.StoreError:
        return
    np.testing.assert_equal(datasets(path), datasets(STORES[-1]))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda file: file.attrs.modify("format_version", 99), "Upgrade MetaSense"),
        (lambda file: file.attrs.pop("format"), "not a MetaSense store"),
        (lambda file: file.pop("tagging/context/prior"), "damaged"),
        (lambda file: file["vectors/values"].write_direct(~file["vectors/values"][()]), "checksum"),
    ],
)
def test_a_changed_store_is_refused_with_its_cause(change, words, tmp_path):
    (tmp_path / "s.h5").write_bytes(STORES[-1].read_bytes())
    with h5py.File(tmp_path / "s.h5", "r+") as file:
        change(file)
    with pytest.raises(metasense.StoreError, match=words):
        read_store(tmp_path / "s.h5")
