"""A source's parsed tables on disk: the form of the shipped snapshot and of the workspace's copies."""

from pathlib import Path

import pandas as pd
from pyarrow import ArrowException

from pathlens.values.knowledge import Knowledge, Source
from pathlens.values.stored.manifest import naming_damage, read_manifest, verified, write_manifest
from pathlens.values.stored.migrations import FORMAT
from pathlens.values.stored.names import decode, encode

SNAPSHOT = Path(__file__).parents[1] / "data" / "reactome"
_MANIFEST = "source.json"
_TABLES = ("pathways", "relations", "annotations", "interactions")


def save_source(knowledge: Knowledge, folder: Path) -> None:
    for name in _TABLES:
        getattr(knowledge, name).to_parquet(folder / f"{name}.parquet", compression="zstd", index=False)
    write_manifest(folder / _MANIFEST, {"format": FORMAT, "source": encode(knowledge.source)})


def describe_source(folder: Path) -> Source:
    with naming_damage(folder / _MANIFEST):
        return decode(Source, read_manifest(folder / _MANIFEST)["source"])


def open_source(folder: Path) -> Knowledge:
    manifest, tables = read_manifest(folder / _MANIFEST), []
    for path in (folder / f"{name}.parquet" for name in _TABLES):
        with naming_damage(path, ArrowException):
            tables.append(pd.read_parquet(verified(path, manifest)))
    return Knowledge(describe_source(folder), *tables)
