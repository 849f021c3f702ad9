"""Move a run between workspaces as one zip file."""

import json
import re
import shutil
import zipfile
import zlib
from os import PathLike
from pathlib import Path

from pathlens.errors import InputError, PathlensError
from pathlens.platform.runs.run import Run, open_run
from pathlens.platform.store.atomic import draft_file
from pathlens.platform.store.consistency import check_run
from pathlens.platform.store.run_folder import MANIFEST, rename_copy
from pathlens.platform.store.run_store import check_name, store_run
from pathlens.values.stored.manifest import naming_damage

MAX_BYTES = 16 << 30
MAX_RATIO = 100
"""Of unpacked to packed size. An export is not packed, and if packed by hand keeps far more than a hundredth."""
_MEMBER = re.compile(r"run\.json|[a-z_]+\d*\.(parquet|safetensors)")


def export_run(run: str | Run, path: str | PathLike[str]) -> Path:
    """Write a run to one zip file, which only its owner may read: it holds the samples' values and outcomes.

    Parameters
    ----------
    run
        The run, or its name.
    path
        The file to write.

    Returns
    -------
    That path.

    Examples
    --------
    >>> pathlens.export_run("demo", "demo.zip").name
    'demo.zip'
    """
    run, path = open_run(run), Path(path)
    run.verify() if "files" in run.manifest else check_run(run)
    folder = run.path
    # Packing floats takes ten times as long as copying them, and saves little.
    with draft_file(path, private=True) as draft, zipfile.ZipFile(draft, "w") as archive:
        for member in sorted(folder.iterdir()):
            if _MEMBER.fullmatch(member.name):
                archive.write(member, member.name)
    return path


def import_run(path: str | PathLike[str], *, name: str | None = None, replace: bool = False) -> Run:
    """Store an exported run in this workspace and its graph. It needs none of its sources.

    Parameters
    ----------
    path
        What `export_run` wrote.
    name
        Another name for the run.
    replace
        Overwrite the run of that name.

    Returns
    -------
    The stored run.

    Examples
    --------
    >>> pathlens.import_run(pathlens.export_run("demo", "demo.zip"), name="from a colleague").info.target
    'subtype'
    """
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if odd := [each.filename for each in members if not _MEMBER.fullmatch(each.filename)]:
                raise InputError(f"{path} is not an exported run: it holds {odd[0]!r}.")
            if len(members) > 1000 or sum(each.file_size for each in members) > min(
                MAX_BYTES, MAX_RATIO * Path(path).stat().st_size
            ):
                raise InputError(
                    f"{path} unpacks to more than a run does. The limit is {MAX_BYTES >> 30} GB, "
                    f"and {MAX_RATIO} times the packed size."
                )

            def save(folder: Path, chosen: str) -> None:
                for member in members:
                    with archive.open(member) as packed, (folder / member.filename).open("wb") as file:
                        shutil.copyfileobj(packed, file)
                rename_copy(_checked(Run(folder), path), chosen)

            with naming_damage(Path(path, MANIFEST)):
                wanted = name or str(json.loads(archive.read(MANIFEST))["run"]["name"])
            check_name(wanted, replace=replace)
            return Run(store_run(wanted, save, replace=replace))
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        TypeError,
        RuntimeError,
        FileNotFoundError,
    ) as error:
        raise InputError(f"{path} is damaged, or is not an exported run: {error}") from None


def _checked(run: Run, origin: object) -> Run:
    try:
        check_run(run)
    except (PathlensError, IndexError, AttributeError) as error:
        raise InputError(f"{origin} was not imported. {str(error).replace(f'{run.path}/', '')}") from None
    return run
