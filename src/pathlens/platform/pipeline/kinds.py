"""All that differs between a BINN and a PathGNN, behind one interface. PathGNN, with torch, is imported on use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from pathlens.errors import InputError
from pathlens.models.binn.learner import BinnLearner
from pathlens.models.explanation.importance import Explained
from pathlens.models.pathgnn.assembly import signal_flows
from pathlens.models.steered.guidance import Guidance
from pathlens.models.steered.learner import SteeredLearner
from pathlens.models.training.learner import Learner
from pathlens.models.training.objective import LOSS_OF, Loss
from pathlens.models.training.preprocessing import CLINICAL
from pathlens.platform.knowledge.graphs import Pathways, build_topology
from pathlens.platform.knowledge.masking import build_network, genes_of
from pathlens.platform.store.run_folder import RunFolder
from pathlens.progress import note
from pathlens.values.arrays import Floats
from pathlens.values.cohort import LEAST_PATIENTS, Cohort
from pathlens.values.graphs import Topology
from pathlens.values.knowledge import Source
from pathlens.values.network import Network
from pathlens.values.settings import Settings


@dataclass(frozen=True)
class Structure:
    """What Cypher made of a source for some rows. ``coverage`` describes the units that have a graph.

    ``routes`` are those of a stored run that was steered.
    """

    network: Network
    sources: tuple[Source, ...]
    topology: Topology | None = None
    coverage: pd.DataFrame | None = None
    routes: Floats | None = None


class ModelKind(Protocol):
    def check(self, pathways: Pathways) -> None:
        """Refuse what this model cannot use, before anything is read."""

    def eligible(self, cohort: Cohort, settings: Settings) -> Cohort:
        """The patients that it takes."""

    def structure(self, labels: Sequence[str], source: str | None, pathways: Pathways, settings: Settings) -> Structure:
        """Its network over the rows with those labels."""

    def learner(
        self,
        structure: Structure,
        covariates: int,
        outputs: int,
        loss: Loss,
        settings: Settings,
        guidance: Callable[[], Guidance] | None,
    ) -> Learner:
        """What trains and explains it. A stored run needs no ``guidance``."""

    def genes(self, structure: Structure) -> Floats:
        """The number of each pathway's genes, measured or not; infinite for one that only sums up others."""

    def explains_covariates(self, settings: Settings) -> bool:
        """Whether the model that is explained and stored has the covariates. The one that is scored always has."""

    def own_measures(self, structure: Structure, explained: Explained, settings: Settings) -> pd.DataFrame:
        """The values of units that only this model has."""

    def own_tables(self, structure: Structure, flow: Floats) -> dict[str, pd.DataFrame]:
        """The tables that only its runs hold."""


class Binn:
    def check(self, pathways: Pathways) -> None:
        if pathways is not None:
            raise InputError("--pathways chooses the graphs of a PathGNN. Add --model pathgnn, or leave it out.")

    def eligible(self, cohort: Cohort, settings: Settings) -> Cohort:
        return cohort

    def structure(self, labels: Sequence[str], source: str | None, pathways: Pathways, settings: Settings) -> Structure:
        network, used = build_network(labels, source, settings, outside=settings.layering == "complete")
        return Structure(network, (used,))

    def learner(
        self,
        structure: Structure,
        covariates: int,
        outputs: int,
        loss: Loss,
        settings: Settings,
        guidance: Callable[[], Guidance] | None,
    ) -> Learner:
        shape = structure.network, covariates, outputs, loss, settings
        if guidance is not None and settings.layering == "complete":
            return SteeredLearner(*shape, guidance())
        return BinnLearner(*shape) if structure.routes is None else SteeredLearner(*shape, given=structure.routes)

    def genes(self, structure: Structure) -> Floats:
        sizes, network = genes_of(structure.sources[0]), structure.network
        return np.array([sizes[network.ids[unit]] for unit in network.shown_pathways], float)

    def explains_covariates(self, settings: Settings) -> bool:
        return True

    def own_measures(self, structure: Structure, explained: Explained, settings: Settings) -> pd.DataFrame:
        return pd.DataFrame()

    def own_tables(self, structure: Structure, flow: Floats) -> dict[str, pd.DataFrame]:
        return {}


class PathGnn:
    def check(self, pathways: Pathways) -> None:
        pass

    def eligible(self, cohort: Cohort, settings: Settings) -> Cohort:
        """Its paper leaves out whoever lacks a covariate or an expression value."""
        if settings.preparation != "paper":
            return cohort
        gaps = [np.isnan(matrix.values) for matrix in cohort.matrices]
        # A row that is missing for most is dropped as a row, and is nobody's fault.
        complete = ~np.concatenate([np.isnan(cohort.clinical), *(each[each.mean(1) < 0.5] for each in gaps)]).any(0)
        if complete.sum() < LEAST_PATIENTS:
            raise InputError(f"Only {complete.sum()} samples have no missing value. Use --preparation default.")
        if not complete.all():
            note(f"Left out {(~complete).sum():,} samples with a missing value, as the paper does.")
        return cohort.of_samples(np.flatnonzero(complete))

    def structure(self, labels: Sequence[str], source: str | None, pathways: Pathways, settings: Settings) -> Structure:
        network, topology, coverage, sources = build_topology(labels, source, pathways, settings)
        return Structure(network, sources, topology, coverage)

    def learner(
        self,
        structure: Structure,
        covariates: int,
        outputs: int,
        loss: Loss,
        settings: Settings,
        guidance: Callable[[], Guidance] | None,
    ) -> Learner:
        from pathlens.models.pathgnn.learner import PathGnnLearner

        assert structure.topology is not None
        shape = structure.network, structure.topology, covariates, outputs, loss, settings
        is_steered = settings.standardise and settings.preparation != "paper"
        return PathGnnLearner(*shape, guidance() if guidance and is_steered else None, structure.routes)

    def genes(self, structure: Structure) -> Floats:
        assert structure.coverage is not None
        return (
            structure.coverage["total_genes"].reindex(structure.network.shown_pathways).to_numpy(float, na_value=np.inf)
        )

    def explains_covariates(self, settings: Settings) -> bool:
        return settings.preparation != "paper"

    def own_measures(self, structure: Structure, explained: Explained, settings: Settings) -> pd.DataFrame:
        """The paper's igZ is signed. Around the mean patient, as by default, a mean attribution would be about zero."""
        assert structure.coverage is not None
        values = explained.means[-1] if settings.preparation == "paper" else explained.importances.importance.mean(0)
        own = pd.Series(values[structure.coverage.index], structure.coverage.index)
        return structure.coverage.assign(ig_z=(own - own.drop_duplicates().mean()) / own.drop_duplicates().std())

    def own_tables(self, structure: Structure, flow: Floats) -> dict[str, pd.DataFrame]:
        assert structure.topology is not None
        return {"signals": signal_flows(structure.network, structure.topology, flow)}


KINDS: dict[str, ModelKind] = {"binn": Binn(), "pathgnn": PathGnn()}


def learner_of(run: RunFolder) -> Learner:
    """A stored run's learner, on the CPU."""
    info, covariates = run.info, int((run.fitted.blocks == CLINICAL).sum())
    structure, settings = (
        Structure(run.network, info.sources, run.topology, None, run.routes),
        replace(info.settings, device="cpu"),
    )
    return KINDS[info.model].learner(structure, covariates, len(info.classes), LOSS_OF[info.kind], settings, None)
