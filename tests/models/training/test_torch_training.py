import pytest
import torch

from pathlens.models.training.torch_training import PortableDropout


@pytest.mark.parametrize("training", [True, False])
def test_dropout_is_torchs_own_on_the_cpu(training):
    x, found = torch.randn(9, 32), []
    for kind in (PortableDropout, torch.nn.Dropout):
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            found.append(kind(0.4).train(training)(x))
    assert torch.equal(*found)


def test_dropout_on_another_device_draws_from_the_cpus_generator():
    before = torch.get_rng_state()
    assert PortableDropout(0.4)(torch.ones(9, 32, device="meta")).is_meta
    assert not torch.equal(torch.get_rng_state(), before)
