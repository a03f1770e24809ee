import pytest

import metasense
from metasense.store.format.storage import BUNDLED_STORE, read_store
from tests.support.processes import Server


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
