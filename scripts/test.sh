#!/usr/bin/env bash
# Installs what the tests need, and runs them on one throw-away PostgreSQL.
# Usage: scripts/test.sh [GO TEST ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh

[[ -n ${TEST_DATABASE_URL:-} ]] || provide postgres || echo "No PostgreSQL is installed, so the tests download one." >&2
provide chromium || skip "the browser tests" "Chromium is missing, and only root can install it; install it or set CHROMIUM_BIN"
provide redis-server || skip "the Redis tests" "redis-server is missing, and neither apt nor micromamba could fetch it"
provide pgbouncer || skip "the PgBouncer tests" "pgbouncer is missing, and neither apt nor micromamba could fetch it"
provide axe || skip "the accessibility tests" "axe-core is missing, and npm could not fetch it"
provide stripe-mock || skip "the test against stripe-mock" "go install could not build it"

race=-race
if [[ $(go env CGO_ENABLED) != 1 ]]; then
  race=-race=false
  skip "the race detector" "it needs cgo and a C compiler"
fi

# Each test points the SDK at a sandbox of its own. One that forgot would get
# the sandbox's usual local address and no key, never a real Stripe account.
export STRIPE_API_BASE=http://127.0.0.1:12111
unset STRIPE_SECRET_KEY STRIPE_WEBHOOK_SECRET

# gotestsum ends with each skipped test and its reason. Vetting is `make lint`'s job.
status=0
go run ./internal/dev/withpostgres \
  go run gotest.tools/gotestsum@v1.13.0 --format-hide-empty-pkg -- "$race" -vet=off -count=1 "${@:-./...}" || status=$?
report_skips
exit "$status"
