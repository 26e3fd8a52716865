#!/usr/bin/env bash
# Measures another shop beside Oncecart, under the benchmark's purchase. docs/benchmarks.md has the method.
# Usage: scripts/peers/run.sh vendure|medusa      Needs Node.js 20.19 or newer.
set -euo pipefail
cd "$(dirname "$0")/../.."
peer=${1:-}
if [[ ! -f scripts/peers/$peer/peer.mjs ]]; then
  echo "Usage: $0 vendure|medusa" >&2
  exit 2
fi

# Outside the checkout, and kept: a peer's dependencies take minutes to install.
work=${PEERS_DIR:-${TMPDIR:-/tmp}/oncecart-peers-$(id -u)}/$peer
mkdir -p "$work"
cp scripts/peers/measure.mjs "scripts/peers/$peer"/* "$work"
export DO_NOT_TRACK=1 VENDURE_DISABLE_TELEMETRY=true MEDUSA_DISABLE_TELEMETRY=true XDG_CONFIG_HOME=$work/config
npm --prefix "$work" install --ignore-scripts --no-audit --no-fund --loglevel=error >&2

go build -o bin/ ./cmd/oncecart ./cmd/loadtest

# Always a new database, since the peer is about to fill it.
unset TEST_DATABASE_URL
go run ./internal/dev/withpostgres node "$work/measure.mjs" "$PWD/bin"
