from pathlib import Path

import pytest
from hypothesis import settings

import metasense
from metasense.store.format.storage import BUNDLED_STORE, read_store
from metasense.store.senses.wordnet import read_wordnet
from metasense.store.senses.wordnet_finder import find_wordnet
from tests.support.processes import Server

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def wordnet():
    return read_wordnet(find_wordnet(princeton_offsets=True))


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def model():
    return metasense.load()


@pytest.fixture(scope="session")
def fast():
    return metasense.load(model="fast")


@pytest.fixture(scope="session")
def bundled():
    return read_store(BUNDLED_STORE)
