#!/usr/bin/env bash
# Gives a fork its own Go module path: in go.mod, every import, the linter's
# rules and the docs. The binary and the shop keep their names.
# Usage: scripts/rename-module.sh example.com/you/shop
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $# != 1 || ! $1 =~ ^[a-z0-9-]+(\.[a-z0-9-]+)+(/[A-Za-z0-9_][A-Za-z0-9._~-]*)*$ ]]; then
  echo "Usage: scripts/rename-module.sh NEW_PATH, with a path such as example.com/you/shop" >&2
  exit 2
fi
export OLD NEW=$1
OLD=$(awk '$1 == "module" { print $2 }' go.mod)
go mod edit -module "$NEW" -print >/dev/null # Go has the last word on the path, before anything changes.

# This script is left out, since its examples may be somebody's real path.
# shellcheck disable=SC2016 # Perl expands the variables.
grep -rlIF --null --exclude-dir={.git,.cache,bin,dist,node_modules} --exclude={.git,rename-module.sh} -- "$OLD" . |
  xargs -0 perl -pi -e 's/\Q$ENV{OLD}\E(?![\w-])/$ENV{NEW}/g'
gofmt -w .

echo "Renamed $OLD to $NEW. Check it with: make test"
