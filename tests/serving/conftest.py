import pytest

import metasense
from metasense.store.contents import BUNDLED_STORE
from metasense.store.hdf5 import read_store
from tests.processes import Server


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def model():
    return metasense.load()


@pytest.fixture(scope="session")
def bundled():
    return read_store(BUNDLED_STORE)
