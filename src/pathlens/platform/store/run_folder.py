"""A run's folder: its whole record, in JSON, Parquet and safetensors. Nothing is pickled."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pyarrow import ArrowException
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from pathlens.errors import DamagedError, NotFoundError
from pathlens.values.arrays import Floats
from pathlens.values.design import Tests
from pathlens.values.fitted import Fitted, HeldOut, Levels, Preprocessing, Routes, Weights
from pathlens.values.graphs import Topology
from pathlens.values.knowledge import Feature
from pathlens.values.network import Importances, Network
from pathlens.values.run import RunContent, RunInfo
from pathlens.values.stored.manifest import naming_damage, read_manifest, verified, write_manifest
from pathlens.values.stored.migrations import FORMAT, Migration, Stored, arrays_of_method, migrations_from, read_record
from pathlens.values.stored.names import encode, fields_by_name

Arrays = TypeVar("Arrays")
MANIFEST = "run.json"


@dataclass(frozen=True)
class RunFolder:
    """Each part is read, checked and brought to today's format when it is first asked for."""

    path: Path

    @cached_property
    def manifest(self) -> Stored:
        return read_manifest(self.path / MANIFEST)

    @cached_property
    def info(self) -> RunInfo:
        with naming_damage(self.path / MANIFEST):
            return read_record(self.manifest["run"], self.manifest["format"], self.path / MANIFEST)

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
    def routes(self) -> Floats | None:
        return self._arrays("routes", Routes).shares if self.info.steered else None

    @cached_property
    def details(self) -> pd.DataFrame:
        """The values of each unit, then of each row that is no input."""
        details = self.table("details")
        for step in self._migrations:
            with naming_damage(self.path / "details.parquet"):
                details = step.details(details, self.manifest["run"], self._stored_arrays)
        return details

    @cached_property
    def others(self) -> tuple[Feature, ...]:
        """The rows that were tested but are no inputs."""
        rows = self.table("others").itertuples(index=False) if self.has("others") else ()
        return tuple(Feature(label, name, tuple(keys), tuple(aliases)) for label, name, keys, aliases in rows)

    @property
    def _migrations(self) -> list[Migration]:
        return migrations_from(self.manifest["format"], self.path)

    def has(self, table: str) -> bool:
        return not any(table in step.new_tables for step in self._migrations)

    @cached_property
    def topology(self) -> Topology | None:
        return self._arrays("topology", Topology) if self.info.model == "pathgnn" else None

    @cached_property
    def levels(self) -> Levels:
        return self._arrays("levels", Levels)

    @cached_property
    def tests(self) -> list[Tests]:
        """Each contrast's, of the inputs and then of the `others`."""
        return [self._arrays(f"tests_{contrast}", Tests) for contrast in range(len(self.info.contrasted))]

    @cached_property
    def fitted(self) -> Fitted:
        blocks = range(len(self.info.matrices) + 2)
        preprocessings = tuple(self._arrays(f"preprocessing_{block}", Preprocessing) for block in blocks)
        weights = self._arrays("weights", Weights)
        # Format 1 has no checksums, but training leaves next to no weight at exactly zero.
        if "files" not in self.manifest and (weights.parameters == 0).mean() > 0.5:
            raise DamagedError(self.path / "weights.safetensors", "most of its weights are zero")
        return self._arrays("inputs", Fitted, preprocessings=preprocessings, weights=weights)

    @property
    def content(self) -> RunContent:
        """What the graph holds of the run."""
        signals = self.table("signals") if self.info.model == "pathgnn" else pd.DataFrame()
        return RunContent(self.info, self.network, self.importances, self.others, self.details, signals)

    def table(self, name: str) -> pd.DataFrame:
        if not self.has(name):
            raise NotFoundError(
                f"Run {self.info.name!r} is of an older format, which has no {name.replace('_', ' ')}. Train it again."
            )
        with self._reading(f"{name}.parquet") as path:
            return pd.read_parquet(path)

    def verify(self) -> None:
        """Refuse a folder with any file that is not as it was written."""
        for name in self.manifest.get("files", ()):
            with self._reading(name):
                pass

    def _stored_arrays(self, name: str) -> Stored:
        with self._reading(f"{name}.safetensors") as path:
            return {key: array if array.ndim else array.item() for key, array in load_file(path).items()}

    def _arrays(self, name: str, kind: type[Arrays], **others: Any) -> Arrays:
        stored = self._stored_arrays(name)
        with naming_damage(self.path / f"{name}.safetensors"):
            for step in self._migrations:
                stored = step.arrays(name, stored)
            stored = arrays_of_method(self.info.method, name, stored)
            return kind(**{field: stored[key] for key, field in fields_by_name(kind).items()}, **others)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        info, path = self.info, self.path / Path(name).name
        if not self.path.is_dir() or RunFolder(self.path).manifest["run"]["uid"] != info.uid:
            raise NotFoundError(f"Run {info.name!r} was replaced or deleted after it was opened.")
        with naming_damage(path, SafetensorError, ArrowException):
            yield verified(path, self.manifest)


def save_run(
    path: Path, info: RunInfo, network: Network, tables: Mapping[str, pd.DataFrame], arrays: Mapping[str, Any]
) -> None:
    """Each of the ``arrays`` that is there is a stored value, and makes one file."""
    aliases = [feature.aliases for feature in network.inputs]
    units = {
        "id": network.ids,
        "name": network.names,
        "layer": network.layers,
        "depth": network.depths,
        "represents": network.represents,
        "aliases": aliases + [()] * (len(network.ids) - len(aliases)),
    }
    edges = {"source": network.sources, "target": network.targets}
    for name, table in {**tables, "units": pd.DataFrame(units), "edges": pd.DataFrame(edges)}.items():
        table.to_parquet(path / f"{name}.parquet", index=False)
    for name, value in arrays.items():
        if value is not None:
            parts = {key: np.asarray(part, order="C") for key, part in encode(value).items()}
            try:
                save_file(parts, path / f"{name}.safetensors")
            except SafetensorError as error:
                raise OSError(f"Could not write {name}.safetensors: {error}") from None
    write_manifest(path / MANIFEST, {"format": FORMAT, "run": encode(info)})


def rename_copy(folder: RunFolder, name: str) -> None:
    """Give a copy of a run a name and a uid of its own. It keeps its format."""
    record = folder.manifest["run"] | {"name": name, "uid": uuid.uuid4().hex}
    write_manifest(folder.path / MANIFEST, folder.manifest | {"run": record})
