import os
import signal
import warnings
from dataclasses import replace

import numpy as np

from examples import random_network
from pathlens.models.binn.learner import BinnLearner
from pathlens.models.training.learner import Job
from pathlens.models.training.objective import Loss
from pathlens.values.settings import Settings


def test_a_cluster_gives_the_local_result_even_if_a_worker_is_killed():
    labels = np.arange(60) % 2
    views = np.random.default_rng(0).normal(labels[:, None] / 2, size=(1, 60, 70)).astype(np.float32)
    jobs = [
        Job(0, np.arange(48), np.arange(48, 60), np.column_stack([labels, np.ones(60)]), np.zeros((1, 2)), (seed,))
        for seed in range(200)
    ]
    settings = Settings(epochs=150, patience=0)
    expected, _ = BinnLearner(random_network(), 0, 2, Loss.SOFTMAX, settings).fit(views, jobs)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from distributed import LocalCluster

        with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
            victims = [cluster.workers[0].pid]

            def kill_one_midway(steps):
                while victims:
                    os.kill(victims.pop(), signal.SIGKILL)

            remote = replace(settings, scheduler=cluster.scheduler_address)
            found, _ = BinnLearner(random_network(), 0, 2, Loss.SOFTMAX, remote).fit(views, jobs, kill_one_midway)
    assert not victims
    np.testing.assert_array_equal(found.parameters, expected.parameters)
