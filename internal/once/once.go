// Package once names the layers that catch duplicates. The packages below it
// are the mechanisms, and know nothing about shops.
package once

// Layer is the mechanism that caught a duplicate, as the Duplicate-Guard header
// reports it. It is empty for a request that was the first of its kind.
type Layer string

// The layers.
const (
	IdempotencyKey Layer = "idempotency-key"
	CheckoutID     Layer = "checkout-id"
	CartState      Layer = "cart-state"
	BusinessKey    Layer = "business-key"
	PaymentRecord  Layer = "payment-record"
	StateMachine   Layer = "state-machine"
	SubmitToken    Layer = "submit-token"
	RepeatWindow   Layer = "repeat-window"
)

// Layers lists them all.
var Layers = []Layer{IdempotencyKey, CheckoutID, CartState, BusinessKey, PaymentRecord, StateMachine, SubmitToken, RepeatWindow}
