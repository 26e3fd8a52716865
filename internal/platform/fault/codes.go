package fault

// Refusals of the request itself.
const (
	MalformedRequest     Code = "malformed_request"
	ValidationFailed     Code = "validation_failed"
	BodyTooLarge         Code = "body_too_large"
	UnsupportedMediaType Code = "unsupported_media_type"
	Unauthorized         Code = "unauthorized"
	Forbidden            Code = "forbidden"
	NotFound             Code = "not_found"
	MethodNotAllowed     Code = "method_not_allowed"
	RateLimited          Code = "rate_limited"
	InvalidSignature     Code = "invalid_signature"
)

// Refusals of a duplicate, or of the loser of a race.
const (
	IdempotencyKeyRequired Code = "idempotency_key_required"
	IdempotencyKeyInvalid  Code = "idempotency_key_invalid"
	IdempotencyKeyReused   Code = "idempotency_key_reused"
	RequestInProgress      Code = "request_in_progress"
	TokenSpent             Code = "token_spent"
	RepeatSubmit           Code = "repeat_submit"
	CheckoutIDTaken        Code = "checkout_id_taken"
	CheckoutIDReused       Code = "checkout_id_reused"
	ReferenceReused        Code = "reference_reused"
	IfMatchRequired        Code = "if_match_required"
	VersionConflict        Code = "version_conflict"
	JobRunning             Code = "job_running"
)

// Refusals by the rules of the shop.
const (
	CartCheckedOut       Code = "cart_checked_out"
	CartChanged          Code = "cart_changed"
	CartIncomplete       Code = "cart_incomplete"
	TotalChanged         Code = "total_changed"
	OutOfStock           Code = "out_of_stock"
	CouponUnavailable    Code = "coupon_unavailable"
	InvalidTransition    Code = "invalid_transition"
	AmountTooSmall       Code = "amount_too_small"
	PaymentInProgress    Code = "payment_in_progress"
	TooManyAttempts      Code = "too_many_attempts"
	PaymentDisputed      Code = "payment_disputed"
	RefundExceedsPayment Code = "refund_exceeds_payment"
	InsufficientFunds    Code = "insufficient_funds"
	TransfersDisabled    Code = "transfers_disabled"
)

// Failures on our side. The request's result is unknown: retry with its key.
const (
	Internal              Code = "internal_error"
	Unavailable           Code = "unavailable"
	ProviderMisconfigured Code = "provider_misconfigured"
)
