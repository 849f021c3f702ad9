#!/bin/sh
# Refresh the copies of the libraries that let the explorer and GraphiQL work without internet. Needs npm.
set -eu
vendor="$(cd "$(dirname "$0")/.." && pwd)/src/pathlens/api/pages/vendor"
cd "$(mktemp -d)"
: >"$vendor/LICENSES"

take() {
  package=$1
  shift
  tar xzf "$(npm pack --silent "$package")"
  for file in "$@"; do gzip -9 --no-name <"package/$file" >"$vendor/$(basename "$file").gz"; done
  { echo "== $package =="; cat package/LICENSE; echo; } >>"$vendor/LICENSES"
  rm -r package
}

take graphiql@3.9.0 graphiql.min.js graphiql.min.css
take react@18.3.1 umd/react.production.min.js
take react-dom@18.3.1 umd/react-dom.production.min.js
take d3@7.9.0 dist/d3.min.js
take d3-sankey@0.12.3 dist/d3-sankey.min.js
