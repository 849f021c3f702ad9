#!/usr/bin/env bash
# Runs the tests on the lowest version that pyproject.toml allows of each dependency. Needs uv, and about 8 GB.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

uv venv --quiet --python 3.11 "$folder"
uv pip compile --quiet --python "$folder" --resolution lowest-direct --only-binary :all: \
  --extra anndata --extra baselines --extra dask --extra py2neo --extra shap pyproject.toml >"$folder/lowest.txt"
uv pip install --python "$folder" --constraint "$folder/lowest.txt" --editable ".[dev]"
# Old libraries warn of what newer ones have deprecated, which is no fault of ours.
"$folder/bin/pytest" --override-ini filterwarnings=default "$@"
