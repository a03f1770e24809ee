"""Our ONNX graphs and our torch back end against transformers' own output."""

import numpy as np
import pytest
import torch
import transformers

from metasense.store.arrays import unit
from metasense.store.encoder.encoder import Encoder
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError
from metasense.store.format.storage import BUNDLED_STORE, read_store
from metasense.store.lang.prose import PlainText
from tests.support.tiny import save_encoder

SIZE = {"vocab_size": 100, "hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
CONFIGS = {
    "bert": transformers.BertConfig(**SIZE, intermediate_size=48, initializer_range=0.2),
    "roberta": transformers.RobertaConfig(**SIZE, intermediate_size=48, initializer_range=0.2),
    "mpnet": transformers.MPNetConfig(**SIZE, intermediate_size=48, initializer_range=0.2),
    "xlnet": transformers.XLNetConfig(vocab_size=100, d_model=32, n_layer=3, n_head=2, d_inner=48),
}


def reference(model, encoder, window, layers):
    ids = torch.from_numpy(encoder.cutter.wrap(window))[None]
    with torch.inference_mode():
        hidden = model.eval()(ids, output_hidden_states=True).hidden_states
    return torch.stack([hidden[layer][0, 1:-1] for layer in layers], dim=1).numpy()


@pytest.mark.parametrize("kind", CONFIGS)
def test_each_architecture_matches_transformers(kind, tmp_path):
    torch.manual_seed(0)
    config = CONFIGS[kind]
    config.pad_token_id = 1 if kind == "mpnet" else 0
    model, layers = transformers.AutoModel.from_config(config), (0, 2, -1)
    folder = save_encoder(tmp_path, model)
    if kind == "mpnet":  # It takes id 1 for padding, so that cannot open a window.
        path = folder / "tokenizer.json"
        path.write_text(path.read_text().replace('"[CLS]",\n      1', '"[CLS]",\n      0'))
    encoder = Encoder(EncoderSpec(str(folder), None, layers), precision="float32")
    assert encoder.runtime == ("torch cpu" if kind == "xlnet" else "onnxruntime float32")
    windows = [np.random.default_rng(size).integers(4, 100, size) for size in (1, 7, 200, 7)]
    for window, states in zip(windows, encoder.encode(windows), strict=True):
        np.testing.assert_allclose(states, reference(model, encoder, window, layers), atol=2e-4)


def test_the_real_encoder_with_its_adapter_follows_transformers_and_ignores_its_batch():
    spec = read_store(BUNDLED_STORE).default_reader.encoder
    encoder = Encoder(spec)
    model = transformers.AutoModel.from_pretrained(spec.name, revision=spec.revision)
    window = encoder.cutter.cut(PlainText.of("He rowed to the bank, and then gave up.")).ids
    (alone,), (together, _) = encoder.encode([window]), encoder.encode([window, window[::-1]])
    np.testing.assert_array_equal(alone, together)
    adapter = spec.own.arrays
    for name, weight in model.state_dict().items():
        if f"{name}/up" in adapter:
            up, down = (torch.tensor(adapter[f"{name}/{part}"]).float() for part in ("up", "down"))
            weight += up @ down
    wanted = reference(model, encoder, window, spec.layers)
    cosines = (unit(alone) * unit(wanted)).sum(axis=-1)
    assert cosines.min() > 0.97
    assert cosines.mean() > 0.985
    (exact,) = Encoder(spec, precision="float32").encode([window])
    np.testing.assert_allclose(exact, wanted, atol=2e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_mixed_precision_on_cuda_follows_the_cpu(world):
    spec, windows = EncoderSpec(str(world.encoder)), [np.arange(4, 30), np.arange(5, 9)]
    on_cpu, on_cuda = (
        Encoder(spec, precision="float32", device=d).encode(windows) for d in ("cpu", "cuda")
    )
    assert (unit(np.concatenate(on_cpu)) * unit(np.concatenate(on_cuda))).sum(axis=-1).min() > 0.999


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_encoder_file_is_named(name, tmp_path):
    folder = save_encoder(tmp_path, transformers.BertModel(CONFIGS["bert"]))
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(ResourceError, match=f"{name} is damaged"):
        Encoder(EncoderSpec(str(folder)))
