#!/usr/bin/env bash
# Runs golangci-lint, on everything unless told otherwise. The first run builds it.
# Usage: scripts/lint-go.sh [--fix] [PACKAGE...]
set -euo pipefail
cd "$(dirname "$0")/.."

exec go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 run "$@"
