"""What a torch device needs before our models may run on it. torch is imported only if one is named."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pathlens.errors import InputError


def check_device(name: str) -> None:
    """Integrated gradients take double precision, which Apple's ``mps`` lacks."""
    if name == "cpu":
        return
    import torch

    try:
        torch.zeros(1, dtype=torch.float64, device=name).cpu()
    except (RuntimeError, AssertionError, NotImplementedError, TypeError) as error:
        cause = str(error).splitlines()[0][:200].rstrip(".")
        raise InputError(f"pathlens cannot use the device {name!r}: {cause}. Leave out --device.") from None


@contextmanager
def exactly_on(name: str) -> Iterator[None]:
    """Sums take one order, so that a seed gives one run. No cuDNN, whose LSTM has no gradient in eval mode."""
    if name == "cpu":
        yield
        return
    import torch

    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    before, warned = torch.are_deterministic_algorithms_enabled(), torch.is_deterministic_algorithms_warn_only_enabled()
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        with torch.backends.cudnn.flags(enabled=False):
            yield
    finally:
        torch.use_deterministic_algorithms(before, warn_only=warned)
