#!/bin/sh
# Rewrite constraints.txt with the newest versions that pyproject.toml allows. Needs uv.
set -eu
cd "$(dirname "$0")/.."
uv pip compile --quiet --upgrade --all-extras --no-header --no-annotate --universal --python-version 3.11 \
  pyproject.toml --output-file constraints.txt
