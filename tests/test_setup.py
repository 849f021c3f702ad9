import os
import subprocess
import sys
from pathlib import Path


def test_in_ci_a_test_fails_for_want_of_the_real_data(tmp_path):
    test = Path(__file__).parent / "models/training/test_preprocessing.py"
    line = [sys.executable, "-m", "pytest", test, "-k", "real_cohorts", "-p", "no:cacheprovider"]
    absent = os.environ | {"PATHLENS_TEST_DATA": str(tmp_path / "absent")}
    done = [subprocess.run(line, env=absent | {"CI": ci}, capture_output=True, text=True) for ci in ("", "true")]
    assert [(each.returncode, "is absent" in each.stdout) for each in done] == [(0, True), (1, True)]
