// Package internal embeds the source files that the lab quotes, so that a binary
// shows the very code that it runs. It stands here because go:embed cannot reach
// above its own folder. Only the lab imports it.
package internal

import "embed"

// Source holds the files, under their paths from this folder.
//
//go:embed checkout/absorb.go checkout/drive_payment.go checkout/notifications.go checkout/place.go
//go:embed checkout/reconcile.go checkout/settle.go checkout/ship.go checkout/webhook.go
//go:embed once/idempotency/fingerprint.go once/idempotency/idempotency.go once/lease/job.go once/lease/lease.go
//go:embed once/outbox/consumer.go once/outbox/outbox.go once/outbox/relay.go
//go:embed shop/cart/check_out.go shop/catalog/product.go shop/inventory/reserve.go shop/order/insert.go
//go:embed shop/order/transition.go shop/payment/advance.go shop/payment/claim.go shop/payment/webhook.go
//go:embed shop/wallet/balance.go shop/wallet/transfer.go
//go:embed dev/lab/experiment_*.go
var Source embed.FS
