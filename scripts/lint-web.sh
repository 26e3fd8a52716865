#!/usr/bin/env bash
# Checks the JavaScript and CSS with Biome.
# Usage: scripts/lint-web.sh [--write] [PATH...]
set -euo pipefail
cd "$(dirname "$0")/.."

exec npx --yes @biomejs/biome@2.6.11 check --error-on-warnings "$@"
