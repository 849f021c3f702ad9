"""Name, store, list, choose and delete the workspace's runs."""

from collections.abc import Callable, Container
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pandas as pd

from pathlens.cypher import runs as stored
from pathlens.errors import DatabaseError, InputError
from pathlens.platform.store.atomic import draft_folder, publish, remove_folder
from pathlens.platform.store.workspace import REPLACED, current
from pathlens.progress import task

MAX_NAME = 60


def check_name(name: str, *, replace: bool) -> None:
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()):
        raise InputError(f"{name!r} cannot name a run. Use 1 to {MAX_NAME} characters, with no spaces at the ends.")
    workspace = current()
    if not replace and (workspace.run_folder(name).exists() or stored.listed_runs(workspace.graph, name)):
        raise InputError(f"There is a run {name!r} already. Choose another name, or pass --replace.")


def free_name(wanted: str, in_graph: Container[str]) -> str:
    """The first name like ``wanted`` that no run has."""
    stem = " ".join(wanted[:MAX_NAME].split())
    names = (stem if number == 1 else f"{stem[: MAX_NAME - 5]}-{number}" for number in count(1))
    return next(name for name in names if not (name in in_graph or current().run_folder(name).exists()))


def store_run(
    wanted: str, save: Callable[[Path, str], None], *, replace: bool, meanwhile: Callable[[Path], object] = Path
) -> Path:
    """Have ``save`` fill a folder under the first free name like ``wanted``, then write it to the graph.

    The folder comes first, so that a trained model is never lost to a fault of the database. The folder is given
    to ``meanwhile`` while Neo4j writes.
    """
    workspace = current()
    try:
        in_graph = {run.name for run in stored.listed_runs(workspace.graph)}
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
            with task("Writing importances to Neo4j"), ThreadPoolExecutor(1) as pool:
                beside = pool.submit(meanwhile, folder)
                workspace.write_run(workspace.graph, name, activate=True)
            workspace.remember_active(workspace.graph)
        except DatabaseError as error:
            workspace.close()
            raise DatabaseError(
                f"{error}\nRun {name!r} is safe in {folder}. The next command that reaches Neo4j writes it there."
            ) from error
    beside.result()
    return folder


def runs() -> pd.DataFrame:
    """List the workspace's runs.

    Returns
    -------
    A row per run, the newest first: its name, whether it is active, when it was made, its model, target and sizes.

    Examples
    --------
    >>> pathlens.runs().set_index("name").loc["demo", ["model", "target"]].tolist()
    ['binn', 'subtype']
    """
    workspace = current()
    workspace.mirror(graph := workspace.graph)
    active = stored.active_uid(graph)
    rows = [
        (run.name, run.uid == active, run.created, run.model, run.target, run.cv.samples, run.features_used)
        for run in stored.run_records(graph)
    ]
    return pd.DataFrame(rows, columns=["name", "active", "created", "model", "target", "samples", "features"])


def use_run(name: str) -> None:
    """Make a run the active one: its values then stand on the graph's molecules and pathways, for Neo4j Browser.

    Parameters
    ----------
    name
        The run's name.

    Examples
    --------
    >>> pathlens.use_run("demo")
    >>> pathlens.runs().query("active")["name"].tolist()
    ['demo']
    """
    workspace = current()
    with workspace.writing():
        stored.use_run(workspace.graph, workspace.find_run(name).name)
        workspace.remember_active(workspace.graph)


def delete_run(name: str) -> None:
    """Delete a run from the graph and the workspace.

    Parameters
    ----------
    name
        The run's name.

    Examples
    --------
    >>> _ = pathlens.import_run(pathlens.export_run("demo", "demo.zip"), name="spare")
    >>> pathlens.delete_run("spare")
    >>> "spare" in set(pathlens.runs()["name"])
    False
    """
    workspace, name = current(), name.strip()
    with workspace.writing():
        graph, folders, shared = workspace.graph, workspace.run_names(), workspace.environment.neo4j_uri
        own = {run.name: run.uid for run in stored.listed_runs(graph) if run.claimed or not shared}
        if name not in (names := sorted({*folders, *own})):
            raise stored.missing_run(name, names)
        if name in own:
            stored.delete_run(graph, own[name])
        if name in folders:
            remove_folder(workspace.run_folder(name))
        workspace.remember_active(graph)
