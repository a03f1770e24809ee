import pytest


@pytest.fixture(scope="module", params=["base", "fast"])
def reader(request, model, fast):
    return model if request.param == "base" else fast
