"""limma itself, through Rscript. Debian's package is r-bioc-limma."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

_SCRIPT = """
suppressMessages(library(limma))
for (folder in commandArgs(TRUE)) {
  at <- function(name) file.path(folder, name)
  design <- as.matrix(read.csv(at("design.csv")))
  y <- matrix(readBin(at("values"), "double", file.size(at("values")) / 8), ncol = nrow(design))
  y[is.nan(y)] <- NA
  if (file.exists(at("sizes.csv"))) y <- voom(y, design, lib.size = read.csv(at("sizes.csv"))[[1]])
  fit <- suppressWarnings(eBayes(lmFit(y, design)))
  write.csv(topTable(fit, 1, Inf, sort.by = "none"), at("table.csv"), row.names = FALSE)
  if (file.exists(at("sets.csv"))) {
    sets <- read.csv(at("sets.csv"))
    write.csv(cameraPR(fit$t[!is.na(fit$t[, 1]), 1], split(sets$row, sets$id)), at("camera.csv"))
  }
}
"""


def design_matrix(contrast, *factors):
    """The contrast first, then an intercept and the factors' levels."""
    levels = [pd.get_dummies(np.asarray(factor), drop_first=True).to_numpy(float) for factor in factors]
    return np.column_stack([contrast, np.ones(len(contrast)), *levels])


def fit(jobs):
    """limma's table for each job of ``values`` and ``design``, in one start of R.

    With library ``sizes`` the values are counts for voom. With ``sets`` (id, row from 1), camera's table follows.
    """
    if not shutil.which("Rscript"):
        raise SystemExit("This needs R and limma: apt-get install r-bioc-limma")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(jobs))]
        for folder, job in zip(folders, jobs, strict=True):
            folder.mkdir()
            np.asarray(job["values"], float).T.tofile(folder / "values")
            for name in {"design", "sizes", "sets"} & set(job):
                pd.DataFrame(job[name]).to_csv(folder / f"{name}.csv", index=False)
        Path(scratch, "fit.R").write_text(_SCRIPT)
        subprocess.run(["Rscript", Path(scratch, "fit.R"), *folders], check=True)
        return [[pd.read_csv(path) for path in sorted(folder.glob("[tc]*.csv"), reverse=True)] for folder in folders]
