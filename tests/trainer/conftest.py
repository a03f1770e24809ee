from types import SimpleNamespace

import pytest
import torch
from transformers import BertConfig, BertModel

from metasense.trainer.data.loading import Places
from tests.support import tiny

RECIPE = """
bits = 4
[encoder]
name = "{encoder}"
layers = [-2, -1]
packed_pieces = 0
[corpus]
development = "semeval2007"
examples = true
folds = 2
hold_back_every = 4
[method]
width = 8
alpha = [0.1, 0.5]
epochs = 10
steps = 5
[[sources]]
kind = "centroids"
width = 8
[[sources]]
kind = "graph"
[[sources]]
kind = "gloss"
encoder = "{encoder}"
[[sources]]
kind = "headword"
"""


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A miniature WordNet and data folder, an untrained BERT, and a recipe for them."""
    root = tmp_path_factory.mktemp("world")
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=100,
        hidden_size=32,
        num_hidden_layers=4,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.2,
    )
    model = BertModel(config)
    ordered = tiny.save_encoder(root / "ordered", model)
    # Blind to word order, even an untrained encoder can carry a lesson over to new sentences.
    torch.nn.init.zeros_(model.embeddings.position_embeddings.weight)
    encoder = tiny.save_encoder(root / "encoder", model)
    (root / "recipe.toml").write_text(RECIPE.format(encoder=encoder.as_posix()))
    places = Places(tiny.write_data(root / "data"), tiny.write_wordnet(root / "wordnet"))
    flags = ["--data", str(places.data), "--wordnet", str(places.wordnet), "--device", "cpu"]
    return SimpleNamespace(
        encoder=encoder,
        ordered_encoder=ordered,
        recipe=root / "recipe.toml",
        places=places,
        flags=flags,
    )


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("METASENSE_CACHE", str(tmp_path / "cache"))
