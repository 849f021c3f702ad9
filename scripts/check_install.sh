#!/usr/bin/env bash
# Installs the committed tree as a user would, from a wheel and from a git URL, and runs the demo of each.
# It works outside the checkout, in a path with spaces, with no pins and an empty cache. It needs about 8 GB.
set -euo pipefail
[ "$(id -u)" != 0 ] || { echo "Run this as a user who is not root." >&2; exit 1; }
python=${PYTHON:-python3}
checkout=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d "${TMPDIR:-/tmp}/pathlens install.XXXXXX")
trap '"$folder/venv/bin/pathlens" db stop || true; rm -rf "$folder"' EXIT
cd "$folder"
unset NEO4J_URI
export PATHLENS_CACHE="$folder/cache"

git clone --quiet "$checkout" clone
"$python" -m venv venv
venv/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./clone

for origin in wheels/*.whl "git+file://${folder// /%20}/clone"; do
  echo "From $origin"
  export PATHLENS_HOME="$folder/work space"
  venv/bin/pip install --quiet "$origin"
  venv/bin/pathlens demo
  venv/bin/pathlens db stop
  venv/bin/pip uninstall --quiet --yes pathlens
  rm -rf "$PATHLENS_HOME" venv/lib/python*/site-packages/pathlens
done
trap 'rm -rf "$folder"' EXIT
echo "The demo ran from both."
