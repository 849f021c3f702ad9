"""A folder of one run's figures and tables."""

import json
from collections.abc import Mapping
from pathlib import Path

from pathlens.api.report.canvas import Plot
from pathlens.api.report.figures import FIGURES
from pathlens.api.report.results import Results
from pathlens.api.report.tables import whole_tables
from pathlens.errors import InputError, listing
from pathlens.platform.store.atomic import draft_file, write_text
from pathlens.platform.store.spreadsheet import as_text

_INDEX = "figures.json"
_FORMATS = ("svg", "pdf")


def _written_before(folder: Path) -> tuple[str | None, set[str]]:
    """The run that the folder's index names, and its files."""
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        return index["run"], {_INDEX, *index["files"]}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None, set()


def write_files(results: Results, plots: Mapping[str, Plot], folder: Path) -> None:
    """It replaces what an earlier run of the same name left there, and refuses to touch anything else."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Cannot write into {folder}: it is a file. Name a folder.")
    tables, name = whole_tables(results), results.info.name
    owner, listed = _written_before(folder)
    ours = {_INDEX, *(f"{each}.csv" for each in tables), *(f"{each}.{kind}" for each in FIGURES for kind in _FORMATS)}
    present = {path.name for path in folder.glob("*")}
    if owner not in (None, name) and (listed - {_INDEX}) & present:
        raise InputError(f"{folder} holds the figures of run {owner!r}. Name another folder for {name!r}.")
    if foreign := sorted((ours & present) - listed):
        raise InputError(
            f"{folder} already has {listing(foreign, 3)}, not known to be of run {name!r}. Name another folder."
        )
    contents = {f"{each}.{kind}": plot.to_bytes(kind) for each, plot in plots.items() for kind in _FORMATS}
    frames = {f"{each}.csv": make() for each, make in tables.items()}
    contents |= {each: as_text(frame).encode() for each, frame in frames.items()}
    folder.mkdir(parents=True, exist_ok=True)
    # The earlier files go first, so that a write that is cut short leaves no mixture either.
    for stale in (listed - {_INDEX}) & present:
        (folder / stale).unlink()
    captions = {each: f"{plot.title}. {plot.caption}" for each, plot in plots.items()}
    index = {"run": name, "created": results.info.created, "files": sorted(contents), "captions": captions}
    write_text(folder / _INDEX, json.dumps(index, indent=2) + "\n")
    for each, content in contents.items():
        with draft_file(folder / each, private=each in frames and "sample" in frames[each]) as draft:
            draft.write_bytes(content)
