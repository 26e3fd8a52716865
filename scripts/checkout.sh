#!/usr/bin/env bash
# Buys one thing with curl, then sends the order again in three ways.
# Usage: scripts/checkout.sh [SHOP_URL]      Start a shop with `make run` first.
set -euo pipefail
shop=${1:-http://127.0.0.1:8080}
reply=$(mktemp -d)
trap 'rm -rf "$reply"' EXIT
token=""

uuid() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n' | sed -E 's/(.{8})(.{4})(.{4})(.{4})/\1-\2-\3-\4-/'; }

# call PATH [KEY BODY] is a GET, or a POST with that idempotency key.
call() {
  local post=()
  [[ $# -eq 1 ]] || post=(--header "Idempotency-Key: $2" --header "Content-Type: application/json" --data "$3")
  curl --silent --show-error --fail-with-body --max-time 30 --dump-header "$reply/head" --output "$reply/body" \
    --header "Authorization: Bearer $token" ${post[@]+"${post[@]}"} "$shop$1" && return
  cat "$reply/body" 2>/dev/null || echo "Is a shop running at $shop? Start one with: make run"
  exit 1
} >&2

# field NAME is its first value in the last reply, which spares us jq.
field() { grep -oE "\"$1\":(\"[^\"]*\"|[0-9]+)" "$reply/body" | sed -n '1s/^[^:]*://p' | tr -d '"'; }
guard() { tr -d '\r' <"$reply/head" | awk 'tolower($1) == "duplicate-guard:" { print $2 }'; }

call /v1/products
sku=$(field sku)
call /v1/shipping-methods
method=$(field code)

call /v1/customers "$(uuid)" '{}'
token=$(field access_token)
echo "1. A guest: $(field id)"

call /v1/carts "$(uuid)" '{
  "items": [{"sku": "'"$sku"'", "quantity": 1}], "email": "shopper@example.com", "shipping_method": "'"$method"'",
  "shipping_address": {"name": "Test Shopper", "line1": "1 Example Street", "city": "New York", "region": "NY", "postal_code": "10001", "country": "US"}}'
cart=$(field id)
echo "2. A cart with one $sku"

checkout=$(uuid)
call /v1/orders "$checkout" '{"cart_id": "'"$cart"'"}'
order=$(field id)
echo "3. Order $(field number)"

call "/v1/orders/$order/payments" "$(uuid)" '{"method": "card", "payment_method": "pm_card_visa"}'
echo "4. A payment of $(field amount) $(field currency) in minor units: $(field status)"

echo "5. The same order again:"
again() {
  call /v1/orders "$2" "$3"
  printf '   %-34s order %s, caught by %s\n' "$1" "$(field number)" "$(guard)"
  [[ $(field id) == "$order" ]]
}
again "with the same key" "$checkout" '{"cart_id": "'"$cart"'"}'
again "with a new key, same checkout id" "$(uuid)" '{"cart_id": "'"$cart"'", "checkout_id": "'"$checkout"'"}'
again "with both new" "$(uuid)" '{"cart_id": "'"$cart"'"}'
