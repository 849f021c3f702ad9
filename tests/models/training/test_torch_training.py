from functools import partial

import numpy as np
import pytest
import torch

from pathlens.models.compute.parallel import workers
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss
from pathlens.models.training.torch_training import PortableDropout, TorchPredictor
from pathlens.models.validation.dense import Dense
from pathlens.values.settings import Settings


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


def test_jobs_side_by_side_train_as_each_does_alone():
    views = np.random.default_rng(0).normal(size=(1, 40, 6)).astype(np.float32)
    targets = np.column_stack([np.arange(40) % 2, np.ones(40)])
    jobs = [
        Job(0, np.arange(30), np.arange(30, 40), targets, np.zeros((1, 2)), (seed,)) for seed in range(4 * workers())
    ]
    predictor = TorchPredictor(partial(Dense, 6, 0, 2, None), Loss.SOFTMAX, Settings(epochs=3, batch_size=8), threads=1)
    together, alone = (predictor.fit(views, some, lambda steps: None)[0] for some in (jobs, jobs[-1:]))
    np.testing.assert_array_equal(together.parameters[-1:], alone.parameters)
    assert not np.array_equal(together.parameters[:1], alone.parameters)
