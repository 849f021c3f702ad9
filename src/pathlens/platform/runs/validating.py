"""The verbs that ask a stored run what to measure, and whether it replicates."""

import pandas as pd

from pathlens.platform.runs.evidence import compare_runs
from pathlens.platform.runs.panels import panel_of
from pathlens.platform.runs.run import Run, open_run
from pathlens.values.validation import Panel


def panel(run: str | Run, size: int | None = None) -> Panel:
    """Choose the few molecules to measure in an assay. The choice is made again within each fold, for honest scores.

    Parameters
    ----------
    run
        The run, or its name.
    size
        The number of molecules. Left out: that of the run's own panel, or ten.

    Returns
    -------
    The `molecules`, each with how often it was `chosen`; their `formula`; and held-out scores `by_size`.

    Examples
    --------
    >>> len(pathlens.panel("demo", 5).by_size)
    5
    """
    return panel_of(open_run(run), size)


def compare(run: str | Run, second: str | Run) -> pd.DataFrame:
    """Check each molecule and pathway that a run supports in the run of a second cohort.

    Parameters
    ----------
    run
        The run, or its name.
    second
        The other one. Classes are matched by name.

    Returns
    -------
    A row for each, findings first: its `effect` and `q`, its `second_effect` and `second_q`, and whether it
    `replicates`, which is empty if the second did not measure it.

    Examples
    --------
    >>> bool(pathlens.compare("demo", "demo")["replicates"].all())
    True
    """
    return compare_runs(open_run(run), open_run(second))
