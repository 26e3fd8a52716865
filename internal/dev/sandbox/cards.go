package sandbox

import (
	"slices"
	"strings"
)

// card is one of Stripe's test cards. Those with a label are offered on the
// hosted page; any of them can be typed there.
type card struct {
	IDs    []string // its payment method ids
	Number string
	Label  string

	decline      *decline
	authenticate bool
	refundPends  bool
	refundFails  bool
	disputed     bool
}

type decline struct{ code, declineCode, message string }

func declinedAs(reason string) *decline {
	return &decline{"card_declined", reason, "Your card was declined."}
}

// pm turns the ends of payment method ids into the ids.
func pm(names ...string) []string {
	for i, name := range names {
		names[i] = "pm_card_" + name
	}
	return names
}

var cards = []*card{
	{IDs: pm("visa"), Number: "4242 4242 4242 4242", Label: "Succeeds"},
	{
		IDs: pm("visa_chargeDeclined", "chargeDeclined"), Number: "4000 0000 0000 0002", Label: "Is declined",
		decline: declinedAs("generic_decline"),
	},
	{
		IDs:    pm("visa_chargeDeclinedInsufficientFunds", "chargeDeclinedInsufficientFunds"),
		Number: "4000 0000 0000 9995", Label: "Has insufficient funds",
		decline: &decline{"card_declined", "insufficient_funds", "Your card has insufficient funds."},
	},
	{IDs: pm("threeDSecure2Required"), Number: "4000 0000 0000 3220", Label: "Asks for 3-D Secure", authenticate: true},
	{IDs: pm("pendingRefund"), Number: "4000 0000 0000 7726", Label: "Succeeds; a refund is slow", refundPends: true},
	{IDs: pm("refundFail"), Number: "4000 0000 0000 5126", Label: "Succeeds; a refund fails", refundFails: true},

	{IDs: pm("visa_debit"), Number: "4000 0566 5566 5556"},
	{IDs: pm("mastercard"), Number: "5555 5555 5555 4444"},
	{IDs: pm("amex"), Number: "3782 822463 10005"},
	{IDs: pm("discover"), Number: "6011 1111 1111 1117"},
	{IDs: pm("authenticationRequired"), Number: "4000 0027 6000 3184", authenticate: true},
	{IDs: pm("createDispute"), Number: "4000 0000 0000 0259", disputed: true},
	{IDs: pm("visa_chargeDeclinedLostCard"), Number: "4000 0000 0000 9987", decline: declinedAs("lost_card")},
	{IDs: pm("visa_chargeDeclinedStolenCard"), Number: "4000 0000 0000 9979", decline: declinedAs("stolen_card")},
	{
		IDs: pm("chargeDeclinedExpiredCard"), Number: "4000 0000 0000 0069",
		decline: &decline{"expired_card", "expired_card", "Your card has expired."},
	},
	{
		IDs: pm("chargeDeclinedIncorrectCvc"), Number: "4000 0000 0000 0127",
		decline: &decline{"incorrect_cvc", "incorrect_cvc", "Your card's security code is incorrect."},
	},
	{
		IDs: pm("chargeDeclinedProcessingError"), Number: "4000 0000 0000 0119",
		decline: &decline{"processing_error", "processing_error", "An error occurred while processing your card."},
	},
	{
		IDs: pm("threeDSecureRequiredChargeDeclined"), Number: "4000 0084 0000 1629",
		authenticate: true, decline: declinedAs("generic_decline"),
	},
}

// cardOf returns the card behind a payment method id, or nil.
func cardOf(id text) *card {
	for _, c := range cards {
		if slices.Contains(c.IDs, string(id)) {
			return c
		}
	}
	return nil
}

// methodFor takes a test card's number or id, and returns its id or "".
func methodFor(typed string) text {
	bare := strings.NewReplacer(" ", "", "-", "").Replace
	for _, c := range cards {
		if bare(c.Number) == bare(typed) || slices.Contains(c.IDs, typed) {
			return text(c.IDs[0])
		}
	}
	return ""
}
