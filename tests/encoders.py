"""Holds PathGNN's kernel to its PyTorch Geometric definition."""

import numpy as np
import torch

from pathlens.models.pathgnn.engines import FusedEngine, GeometricEngine
from pathlens.models.pathgnn.geometric import Encoder


def side_by_side(graphs):
    starts = np.cumsum([0] + [nodes for nodes, _ in graphs])
    edges = [np.array(pairs, int).reshape(-1, 2) + first for (_, pairs), first in zip(graphs, starts, strict=False)]
    return starts, *np.concatenate(edges).T


def random_encoder(architecture):
    torch.manual_seed(0)
    encoder = Encoder(architecture).double()
    with torch.no_grad():
        for parameter in encoder.parameters():
            parameter += 0.2 * torch.randn_like(parameter)
    return encoder


def assert_engines_agree(arrays, architecture, x):
    encoder, x = random_encoder(architecture), x.requires_grad_()
    scores, levels = FusedEngine(*arrays, architecture)(encoder, x)
    expected, _ = GeometricEngine(*arrays)(encoder, x, levels)
    torch.testing.assert_close(scores, expected, atol=1e-9, rtol=0)
    pull, leaves = torch.randn_like(scores), [x, *encoder.parameters()]
    for ours, theirs in zip(*(torch.autograd.grad(found, leaves, pull) for found in (scores, expected)), strict=True):
        torch.testing.assert_close(ours, theirs, atol=1e-6, rtol=0)
