"""A source's parsed tables on disk: the form of the shipped snapshot and of the workspace's copies."""

import json
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from pathlens.values.knowledge import Knowledge, Source
from pathlens.values.stored import FORMAT, read_manifest

SNAPSHOT = Path(__file__).parent / "data" / "reactome"
_TABLES = ("pathways", "relations", "annotations", "interactions")


def save_source(knowledge: Knowledge, folder: Path) -> None:
    for name in _TABLES:
        getattr(knowledge, name).to_parquet(folder / f"{name}.parquet", compression="zstd", index=False)
    manifest = {"format": FORMAT, "source": asdict(knowledge.source)}
    (folder / "source.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def describe_source(folder: Path) -> Source:
    return read_manifest(folder / "source.json", "source", Source)


def open_source(folder: Path) -> Knowledge:
    tables = [pd.read_parquet(folder / f"{name}.parquet") for name in _TABLES]
    return Knowledge(describe_source(folder), *tables)
