"""Samples on their way into one run's network."""

from dataclasses import dataclass

from pathlens.values.arrays import Floats


@dataclass(frozen=True)
class Prepared:
    """The scaled ``values[sample, input + covariate]`` that `Run.prepare` made for the run with the uid ``run``."""

    run: str
    samples: tuple[str, ...]
    values: Floats
