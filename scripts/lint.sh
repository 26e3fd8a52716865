#!/usr/bin/env bash
# Runs every linter, also after one has failed.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh

failed=""
check() {
  echo "== $1"
  "${@:2}" || failed="$failed $1"
}

if provide shellcheck; then
  check shellcheck shellcheck --external-sources .ci/run scripts/*.sh scripts/*/*.sh
else
  skip "ShellCheck" "it is not installed, and neither apt nor micromamba could fetch it"
fi
if have npx; then
  check biome scripts/lint-web.sh
else
  skip "Biome" "it comes through npm, which is not installed"
fi
check actionlint go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 .github/workflows/*.yml
check kubernetes go -C deploy/check test -vet=off -count=1 .
check vet go vet ./...
check golangci-lint scripts/lint-go.sh

report_skips
if [[ -n $failed ]]; then
  echo "Failed:$failed" >&2
  exit 1
fi
