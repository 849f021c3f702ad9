import os
import shutil
import subprocess
import sys
from pathlib import Path

import pathlens.models.compute.jit

KERNEL = """from pathlens.models.compute.jit import kernel
from pathlens.models.part import constant

@kernel
def answer():
    return constant()
"""
PART = "from pathlens.models.compute.jit import inline\n\n@inline\ndef constant():\n    return {}\n"
ASK = "from pathlens.models.whole import answer; print(answer(), sum(answer.stats.cache_hits.values()))"


def test_a_kernel_is_cached_until_a_file_that_it_calls_changes(tmp_path):
    models = tmp_path / "pathlens/models"
    (models / "compute").mkdir(parents=True)
    (models.parent / "__init__.py").touch()
    shutil.copy(Path(pathlens.models.compute.jit.__file__), models / "compute")
    (models / "whole.py").write_text(KERNEL)
    printed = []
    for value in (1, 1, 22):
        (models / "part.py").write_text(PART.format(value))
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        printed.append(subprocess.check_output([sys.executable, "-c", ASK], env=environment, text=True).split())
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]
