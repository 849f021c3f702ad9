"""A run's nodes, findings and groups of samples, read once from its folder for all figures and tables."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pathlens.api.report.canvas import DIRECTIONS, GREY
from pathlens.api.report.words import few
from pathlens.models.explanation.importance import members_of
from pathlens.platform.runs.run import Run
from pathlens.values.arrays import Floats, Ints
from pathlens.values.network import SUPPORTED
from pathlens.values.node import ARROWS
from pathlens.values.run import RunInfo


@dataclass(frozen=True)
class Finding:
    """A leading pathway of one class. ``carriers`` are names with their effects."""

    output: int
    rank: int
    node: int
    name: str
    effect: int
    q: float
    carriers: list[tuple[str, int]]
    related: int
    locus: str | None

    def carried_by(self, most: int | None = None) -> str:
        return " ".join(few(name) + ARROWS[effect] for name, effect in self.carriers[:most])


@dataclass(frozen=True)
class Groups:
    """The samples that were trained on: their ``rows``, and each one's place in ``names``."""

    rows: Ints
    numbers: Ints
    names: list[str]


@dataclass(frozen=True)
class Results:
    """Nodes are numbered as in the run's details: its units, then the rows that are no inputs."""

    run: Run
    _arrays: dict[str, Floats] = field(default_factory=dict)
    _frames: dict[int | None, pd.DataFrame] = field(default_factory=dict)

    @property
    def info(self) -> RunInfo:
        return self.run.info

    @property
    def is_older(self) -> bool:
        return self.info.tested_attributions

    @property
    def about_knowledge(self) -> list[str]:
        """The design's sentences on orthologues and on signed sets, without which the findings would be misread."""
        return [line for line in self.info.design if "their orthologues" in line or " is signed, " in line]

    @cached_property
    def samples(self) -> pd.DataFrame:
        return self.run.samples

    @cached_property
    def markers(self) -> pd.DataFrame:
        return self.run.table("biomarkers")

    @cached_property
    def names(self) -> list[str]:
        inputs = len(self.run.network.inputs)
        molecules = (*self.run.network.inputs, *self.run.others)
        names = [few(each.name) for each in molecules]
        return [*names[:inputs], *self.run.network.names[inputs:], *names[inputs:]]

    @cached_property
    def members(self) -> sparse.csr_array:
        return members_of(self.run.network)

    @cached_property
    def molecules(self) -> Ints:
        """The node of each row of the table of biomarkers, by its ``input``."""
        return np.r_[: len(self.run.network.inputs), len(self.run.network.ids) : len(self.run.details)]

    @cached_property
    def measures(self) -> dict[str, Floats]:
        """The numbers that a node has once, whichever class is meant."""
        names = ("measured_genes", "total_genes", "hazard_ratio", "hazard_low", "hazard_high", "ig_z", "ora_q")
        return {name: each.to_numpy(float, na_value=np.nan) for name, each in self.run.details.filter(names).items()}

    def by_class(self, name: str) -> Floats:
        """``[node, class]`` of a stored value, with NaN where there is none."""
        if name not in self._arrays:
            values = self._arrays[name] = np.full((len(self.run.details), len(self.info.classes)), np.nan)
            if self.is_older and name in ("effect", "fold_change"):
                # Its stored effects came from learnt weights, so only the measured differences are shown.
                changes = self.markers["fold_change"].to_numpy().reshape(len(self.info.contrasted), -1).T
                values[self.molecules[:, None], self.info.contrasted] = (
                    np.sign(changes) if name == "effect" else changes
                )
            elif len(cells := self.run.details.get(f"class_{name}", pd.Series()).dropna()):
                values[cells.index] = np.concatenate(cells.tolist()).reshape(len(cells), -1)
        return self._arrays[name]

    def nodes(self, output: int | None = None) -> pd.DataFrame:
        """Each node with the values of one class or of all together, in the order of `pathlens.top`."""
        if output not in self._frames:
            self._frames[output] = self._nodes(output)
        return self._frames[output]

    def _nodes(self, output: int | None) -> pd.DataFrame:
        network, details, more = self.run.network, self.run.details, (0, len(self.run.others))
        every = np.arange(len(details))
        lead = details["lead"].to_numpy(int) if "lead" in details else np.nan_to_num(self.by_class("z")).argmax(1)
        signed = self.info.signed_index(output)
        outputs = lead if signed is None else np.full(len(every), signed)
        columns: dict[str, Any] = {
            "id": [*network.ids, *(each.label for each in self.run.others)],
            "name": self.names,
            "layer": np.pad(network.layers, more),
            "output": outputs,
        }
        for name in ("importance", "spread"):
            values = getattr(self.run.importances, name)
            columns[name] = np.pad(values.mean(0) if output is None else values[output], more)
        columns |= {name: self.by_class(name)[every, outputs] for name in ("effect", "fold_change", "z", "q")}
        overall = {name: np.asarray(details.get(name, every * np.nan), float) for name in ("z", "q")}
        columns |= overall if output is None else {}
        columns["by_detection"] = self.by_class("by_detection")[every, outputs] == 1
        columns["size"] = columns["effect"] * columns["z"] if self._size_is_z else columns["fold_change"]
        unlearnt = np.nan_to_num(overall["z"]) * (columns["importance"] == 0) * (not self.is_older)
        order = np.lexsort((-unlearnt, -columns["importance"], ~(columns["q"] < SUPPORTED)))
        is_shown = np.pad(network.shown == every[: len(network.ids)], more, constant_values=True)
        return pd.DataFrame(columns).iloc[order[is_shown[order]]]

    @property
    def views(self) -> list[int | None]:
        """What nodes are listed by: each class, if they have contrasts of their own."""
        return [None] if len(self.info.contrasted) == 1 else [*self.info.contrasted]

    def leading(self, count: int, output: int | None = None) -> pd.DataFrame:
        """The first molecules."""
        nodes = self.nodes(output)
        return nodes.iloc[np.flatnonzero(nodes["layer"].to_numpy() == 0)[:count]]

    def leading_of_all(self, count: int, *, inputs: bool = False) -> list[int]:
        """About so many molecules, in equal parts from each class; or so many of the network's ``inputs``."""
        each, among = -(-count // len(self.views)), self.molecules[: len(self.run.network.inputs) if inputs else None]
        orders = (self.nodes(output).index.to_numpy() for output in self.views)
        return list(dict.fromkeys(node for order in orders for node in order[np.isin(order, among)][:each].tolist()))

    @cached_property
    def replication(self) -> dict[tuple[str, str], tuple[bool, int, float]]:
        """By contrast and id, whether what the test cohort measured holds there, with its effect and q there."""
        if self.info.replication is None:
            return {}
        rows = self.run.replication.dropna(subset="replicates").itertuples()
        return {(row.contrast, row.id): (bool(row.replicates), int(row.second_effect), row.second_q) for row in rows}

    @cached_property
    def findings(self) -> dict[int, list[Finding]]:
        """Of each class that has a contrast."""
        group, rank, effect, q = map(self.by_class, ("group", "rank", "effect", "q"))
        found: dict[int, list[Finding]] = {output: [] for output in self.info.contrasted}
        for output, listed in found.items():
            leaders = np.flatnonzero((group[:, output] > 0) & (rank[:, output] > 0))
            for node in leaders[np.argsort(rank[leaders, output])].tolist():
                at, details = (node, output), self.run.details
                named = (
                    json.loads(details[f"class_{name}"].iat[node][output]) for name in ("carriers", "carrier_effects")
                )
                values = int(rank[at]), node, self.names[node], int(effect[at]), q[at], list(zip(*named, strict=True))
                related = int((group[:, output] == group[at]).sum()) - 1
                locus = json.loads(details["class_locus"].iat[node][output]) if "class_locus" in details else None
                listed.append(Finding(output, *values, related, locus))
        return found

    def change(self, node: Any) -> str:
        """The effect of a row of `nodes` in words."""
        if node.effect != node.effect or not (node.effect or node.layer):
            return ""
        return self.info.change(int(node.effect), node.output) + " (by detection)" * bool(node.by_detection)

    def shade(self, effect: float, q: float) -> str:
        return DIRECTIONS[int(effect)] if q < SUPPORTED and effect == effect else GREY

    def direction_key(self, effects: Any, output: int | None = None) -> list[tuple[str | int, str]]:
        """The key to those of the directions that a figure has, then to grey."""
        signed = self.info.signed_index(output)
        plain = {1: "up", -1: "down", 0: "both ways"}
        words = {effect: self.info.change(effect, signed or 0) for effect in plain}
        if signed is None:
            words = plain | {1: "up in the class of its strongest evidence"}
        grey = "not supported" if not self.is_older else "not supported, or no direction stored"
        return [*((DIRECTIONS[effect], words[effect]) for effect in plain if effect in set(effects)), (GREY, grey)]

    @property
    def _size_is_z(self) -> bool:
        """A slope on log-rank scores has no unit that a reader knows."""
        return self.info.kind == "time" and not self.is_older and bool(self.info.supported)

    @property
    def logarithm(self) -> str:
        """The base is known only if pathlens took the logarithm."""
        return "log2" if all(each.linear for each in self.run.fitted.preprocessings[:-1]) else "log"

    @property
    def size_name(self) -> str:
        """What the column ``size`` of `nodes` holds."""
        if self._size_is_z:
            return "z for shorter survival"
        per = {"classes": "", "number": f" per unit of {self.info.target}", "time": " per unit of log-rank score"}
        return f"{self.logarithm} difference{per[self.info.kind]}"

    def class_name(self, output: int) -> str:
        """As `RunInfo.change` calls it, so that a class named 2 reads 'group 2'."""
        return self.info.change(1, output).removeprefix("up in ")

    def contrast(self, output: int) -> str:
        if self.info.kind != "classes":
            return f"change with {'shorter survival' if self.info.kind == 'time' else self.info.classes[output]}"
        others = self.class_name(1 - output) if len(self.info.classes) == 2 else "the rest"
        return f"{self.class_name(output)} vs {others}"

    @cached_property
    def groups(self) -> Groups:
        """The classes; other outcomes are cut in two."""
        samples, info = self.samples[self.samples["split"] == "cv"], self.info
        if info.kind == "classes":
            numbers, names = pd.Index(info.classes).get_indexer(samples["outcome"]), range(len(info.classes))
            return Groups(samples.index.to_numpy(), numbers, list(map(self.class_name, names)))
        if info.kind == "time":
            return Groups(samples.index.to_numpy(), samples["event"].to_numpy(int), ["censored", "event"])
        values = samples["outcome"].to_numpy(float)
        cut = min(np.median(values), values[values < values.max()].max())
        halves = [f"{info.target} {sign} {cut:.4g}" for sign in "\N{LESS-THAN OR EQUAL TO}>"]
        return Groups(samples.index.to_numpy(), (values > cut).astype(int), halves)
