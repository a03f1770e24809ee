"""Choosing a device. The card is a stand-in, so these run on any machine."""

import pytest
import torch

from metasense.app.cli import main
from metasense.store.encoder import machine, torch_backend
from metasense.store.encoder.encoder import Encoder
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError
from metasense.trainer.data.parsing import has_bfloat16

choose_device = machine.choose_device.__wrapped__


@pytest.fixture
def card(monkeypatch):
    def plug_in(*, has_kernels=True, free=10**10):
        def ones(size, device):
            if not has_kernels:
                raise RuntimeError("CUDA error: no kernel image is available")
            return torch.zeros(size)

        monkeypatch.setattr(machine, "_sees_a_card", lambda: True)
        monkeypatch.setattr(torch, "ones", ones)
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free, 10**10))

    return plug_in


def test_a_sound_card_is_used(card):
    card()
    assert list(map(choose_device, ["auto", "cuda", "cpu"])) == ["cuda", "cuda", "cpu"]


@pytest.mark.parametrize(
    ("fault", "words"), [({"has_kernels": False}, "no kernel image"), ({"free": 10**8}, "100 MB")]
)
def test_a_card_that_cannot_run_is_passed_over_unless_it_is_asked_for(card, fault, words, caplog):
    card(**fault)
    assert choose_device("auto") == "cpu"
    assert words in caplog.text
    with pytest.raises(ResourceError, match=f"{words}.*--device cpu"):
        choose_device("cuda")


@pytest.mark.parametrize(("precision", "half"), [("int8", True), ("float32", False)])
def test_float32_is_obeyed_on_cuda(precision, half, world, monkeypatch):
    made = []
    monkeypatch.setattr(torch_backend, "TorchBackend", lambda *_, half: made.append(half))
    Encoder(EncoderSpec(str(world.encoder)), precision=precision, device="cuda")
    assert made == [half]


def test_tuning_uses_no_emulated_bfloat16(monkeypatch):
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation
    )
    assert not has_bfloat16("cuda")


@pytest.mark.parametrize(("device", "on_gpus"), [("auto", False), ("cuda", True)])
def test_ray_uses_gpus_only_when_they_are_asked_for(device, on_gpus, monkeypatch):
    jobs = []
    monkeypatch.setenv("RAY_ADDRESS", "auto")
    monkeypatch.setattr("metasense.app.batch.job.tag", lambda *given: jobs.append(given))
    assert main(["tag", __file__, "--engine", "ray", "--device", device]) == 0
    ((job, engine, *_),) = jobs
    assert (job.options.device, engine.keywords) == ("cpu", {"on_gpus": on_gpus})
