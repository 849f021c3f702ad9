"""A run's folder: its whole record, in JSON, Parquet and safetensors. Nothing is pickled."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pyarrow import ArrowException
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from pathlens.errors import PathlensError
from pathlens.values.fitted import Fitted, HeldOut, Levels, Preprocessing, Weights
from pathlens.values.graphs import Topology
from pathlens.values.knowledge import Feature
from pathlens.values.network import Evidence, Importances, Network
from pathlens.values.run import RunContent, RunInfo
from pathlens.values.stored import FORMAT, read_manifest

Arrays = TypeVar("Arrays")


@dataclass(frozen=True)
class RunFolder:
    """Each part is read when it is first asked for."""

    path: Path

    @cached_property
    def info(self) -> RunInfo:
        return read_manifest(self.path / "run.json", "run", RunInfo)

    @cached_property
    def network(self) -> Network:
        units, edges = self.table("units"), self.table("edges")
        inputs = units[units["layer"] == 0]
        described = zip(inputs["id"], inputs["name"], inputs["represents"], inputs["aliases"], strict=True)
        return Network(
            inputs=tuple(Feature(id_, name, tuple(keys), tuple(aliases)) for id_, name, keys, aliases in described),
            ids=tuple(units["id"]),
            names=tuple(units["name"]),
            represents=tuple(map(tuple, units["represents"])),
            layers=units["layer"].to_numpy(),
            depths=units["depth"].to_numpy(),
            sources=edges["source"].to_numpy(),
            targets=edges["target"].to_numpy(),
        )

    @cached_property
    def importances(self) -> Importances:
        return self._arrays("importances", Importances)

    @cached_property
    def held_out(self) -> HeldOut:
        return self._arrays("held_out", HeldOut)

    @cached_property
    def evidence(self) -> Evidence | None:
        return self._arrays("evidence", Evidence) if self.info.supported else None

    @cached_property
    def topology(self) -> Topology | None:
        return self._arrays("topology", Topology) if self.info.model == "pathgnn" else None

    @cached_property
    def levels(self) -> Levels:
        return self._arrays("levels", Levels)

    @cached_property
    def fitted(self) -> Fitted:
        blocks = range(len(self.info.matrices) + 2)
        preprocessings = tuple(self._arrays(f"preprocessing_{block}", Preprocessing) for block in blocks)
        return self._arrays("inputs", Fitted, preprocessings=preprocessings, weights=self._arrays("weights", Weights))

    @property
    def content(self) -> RunContent:
        """What the graph holds of the run."""
        signals = self.table("signals") if self.info.model == "pathgnn" else pd.DataFrame()
        return RunContent(self.info, self.network, self.importances, self.evidence, self.table("details"), signals)

    def table(self, name: str) -> pd.DataFrame:
        with self._reading(f"{name}.parquet") as path:
            return pd.read_parquet(path)

    def _arrays(self, name: str, kind: type[Arrays], **others: Any) -> Arrays:
        with self._reading(f"{name}.safetensors") as path:
            stored = {key: array if array.ndim else array.item() for key, array in load_file(path).items()}
            return kind(**stored, **others)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        self.info  # noqa: B018 - no part is read before its format is known
        try:
            yield self.path / name
        except (OSError, ValueError, TypeError, SafetensorError, ArrowException) as error:
            raise PathlensError(f"{self.path / name} is damaged ({error}). Restore it, or delete the run.") from None


def save_info(path: Path, info: RunInfo) -> None:
    manifest = json.dumps({"format": FORMAT, "run": asdict(info)}, indent=2)
    (path / "run.json").write_text(manifest + "\n", encoding="utf-8")


def save_network(path: Path, network: Network) -> None:
    aliases = [feature.aliases for feature in network.inputs]
    units = {
        "id": network.ids,
        "name": network.names,
        "layer": network.layers,
        "depth": network.depths,
        "represents": network.represents,
        "aliases": aliases + [()] * (len(network.ids) - len(aliases)),
    }
    save_tables(
        path,
        units=pd.DataFrame(units),
        edges=pd.DataFrame({"source": network.sources, "target": network.targets}),
    )


def save_tables(path: Path, **tables: pd.DataFrame) -> None:
    for name, table in tables.items():
        table.to_parquet(path / f"{name}.parquet", index=False)


def save_arrays(path: Path, **values: Any) -> None:
    """Each value that is there is a dataclass; its arrays and numbers go into one file."""
    for name, value in values.items():
        if value is None:
            continue
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        arrays = {
            key: np.asarray(part, order="C")
            for key, part in parts.items()
            if isinstance(part, np.ndarray | float | int)
        }
        try:
            save_file(arrays, path / f"{name}.safetensors")
        except SafetensorError as error:
            raise OSError(f"Could not write {name}.safetensors: {error}") from None
