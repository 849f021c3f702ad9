"""Name, store, list, choose and delete the workspace's runs."""

from collections.abc import Callable, Container
from itertools import count
from pathlib import Path

import pandas as pd

from pathlens.cypher import runs as stored
from pathlens.errors import DatabaseError, InputError
from pathlens.platform.atomic import draft_folder, publish, remove_folder
from pathlens.platform.workspace import REPLACED, current
from pathlens.progress import task

MAX_NAME = 60


def check_name(name: str, *, replace: bool) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise InputError(f"{name!r} cannot name a run. Use 1 to {MAX_NAME} characters, with no spaces at the ends.")
    workspace = current()
    if not replace and (workspace.run_folder(name).exists() or name in stored.run_uids(workspace.graph)):
        raise InputError(f"There is a run {name!r} already. Choose another name, or pass --replace.")


def free_name(wanted: str, in_graph: Container[str]) -> str:
    """The first name like ``wanted`` that no run has."""
    stem = " ".join(wanted[:MAX_NAME].split())
    names = (stem if number == 1 else f"{stem[: MAX_NAME - 5]}-{number}" for number in count(1))
    return next(name for name in names if not (name in in_graph or current().run_folder(name).exists()))


def store_run(wanted: str, save: Callable[[Path, str], None], *, replace: bool) -> Path:
    """Have ``save`` fill a folder under the first free name like ``wanted``, then write it to the graph.

    The folder comes first, so that a trained model is never lost to a fault of the database.
    """
    workspace = current()
    try:
        in_graph = set(stored.run_uids(workspace.graph))
    except DatabaseError:
        in_graph = set()
    with workspace.writing():
        name = wanted if replace else free_name(wanted, in_graph)
        folder = workspace.run_folder(name)
        old = folder.with_name(REPLACED + folder.name)
        with draft_folder(workspace.runs) as draft:
            save(draft, name)
            if folder.exists():
                folder.rename(old)
            publish(draft, folder)
        if old.exists():
            remove_folder(old)
        try:
            with task("Writing importances to Neo4j"):
                workspace.write_run(workspace.graph, name, activate=True)
            workspace.remember_active(workspace.graph)
        except DatabaseError as error:
            workspace.close()
            raise DatabaseError(
                f"{error}\nRun {name!r} is safe in {folder}. The next command that reaches Neo4j writes it there."
            ) from error
    return folder


def runs() -> pd.DataFrame:
    """The runs in the graph, the newest first."""
    graph = current().graph
    active = stored.active_run(graph)
    rows = [
        (run.name, run.name == active, run.created, run.model, run.target, run.cv.samples, run.features_used)
        for run in stored.list_runs(graph)
    ]
    return pd.DataFrame(rows, columns=["name", "active", "created", "model", "target", "samples", "features"])


def use_run(name: str) -> None:
    """Make a run the active one: its importances then stand on the graph's molecules and pathways."""
    workspace = current()
    graph = workspace.graph
    with workspace.writing():
        stored.use_run(graph, name.strip())
        workspace.remember_active(graph)


def delete_run(name: str) -> None:
    """Delete a run from the graph and the workspace."""
    workspace, name = current(), name.strip()
    graph = workspace.graph
    with workspace.writing():
        folders = workspace.run_names()
        if name not in (names := sorted({*folders, *stored.run_uids(graph)})):
            raise stored.missing_run(name, names)
        stored.delete_run(graph, name)
        if name in folders:
            remove_folder(workspace.run_folder(name))
        workspace.remember_active(graph)
