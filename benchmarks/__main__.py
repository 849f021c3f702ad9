"""Print the table of docs/benchmarks.md. Name parts to run only those; each gets a new process and workspace."""

import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import header, machine, row, scratch_workspace
from benchmarks.timing import COLUMNS

PARTS = {
    "binn": "against_binn:beside_binn",
    "gseapy": "against_gseapy:beside_gseapy",
    "geometric": "against_geometric:beside_geometric",
    "first_use": "small:first_use",
    "small_binn": "small:binn",
    "small_pathgnn": "small:pathgnn",
    "large_binn": "large:binn",
    "large_pathgnn": "large:pathgnn",
    "knowledge": "large:knowledge",
    "many_runs": "large:many_runs",
}


def run_part(name):
    part = pkgutil.resolve_name(f"benchmarks.{PARTS[name]}")
    row(f"**{part.__doc__.rstrip('.')}** (`{name}`)", *[""] * (len(COLUMNS) - 1))
    with scratch_workspace(), tempfile.TemporaryDirectory() as folder:
        part(Path(folder))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--rows"]:
        run_part(sys.argv[2])
    elif unknown := set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(f"There is no part {unknown.pop()!r}. Parts: {', '.join(PARTS)}.")
    else:
        print(machine())
        header(*COLUMNS)
        for chosen in sys.argv[1:] or PARTS:
            subprocess.run([sys.executable, "-m", "benchmarks", "--rows", chosen], check=True)
