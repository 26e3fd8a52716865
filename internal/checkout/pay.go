package checkout

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
	"github.com/oncecart/oncecart/internal/shop/wallet"
)

// Enough for any honest shopper, and too few to test stolen cards on one order.
const maxCardAttempts = 10

// PaymentRequest asks for an order to be paid.
type PaymentRequest struct {
	Method payment.Method `json:"method"`
	// PaymentMethod is the provider's token for a card, never its number.
	PaymentMethod string `json:"payment_method"`
	ReturnURL     string `json:"return_url"`
}

// StartPayment stores an attempt to pay an order, or returns the live one that
// it repeats. Call AwaitPayment once tx has committed: the provider must hear of
// no attempt that a crash could still make us forget.
func (s *Service) StartPayment(tx database.Tx, customerID, orderID uuid.UUID, request PaymentRequest) (payment.Payment, once.Layer, error) {
	if err := s.checkPayment(&request); err != nil {
		return payment.Payment{}, "", err
	}
	o, err := order.LockOwn(tx, customerID, orderID)
	if err != nil {
		return payment.Payment{}, "", err
	}
	latest, err := payment.Latest(tx.DB, o.ID)
	if err != nil {
		return payment.Payment{}, "", err
	}

	attempt := 1
	switch {
	case latest == nil:
	case latest.Status == payment.Failed:
		attempt = latest.Attempt + 1
	case latest.Status == payment.Succeeded || latest.Method == request.Method:
		return *latest, once.PaymentRecord, nil
	default:
		return payment.Payment{}, "", inProgress(*latest)
	}
	if err := requirePayable(o, request.Method, attempt); err != nil {
		return payment.Payment{}, "", err
	}

	p, err := payment.Insert(tx, payment.Payment{
		OrderID: o.ID, Attempt: attempt, Method: request.Method, Amount: o.Total, Currency: o.Currency,
		Description: s.ShopName + " order " + o.Number, Email: o.Email,
		PaymentMethod: request.PaymentMethod, ReturnURL: cmp.Or(request.ReturnURL, s.orderPage(o.ID)),
	})
	if err == nil {
		err = notePayment(tx, p, "started", byShopper)
	}
	if err == nil && p.Method == payment.Wallet {
		err = payFromWallet(tx, o, p)
	}
	return p, "", err
}

// AwaitPayment returns the payment once it has an outcome or needs the shopper,
// or as it stands after PaymentWait. The request that started it also drives it.
func (s *Service) AwaitPayment(ctx context.Context, id uuid.UUID, started bool) (payment.Payment, error) {
	p, err := await(ctx, s, id, started, payment.Get, s.drivePayment, func(p payment.Payment) bool {
		return !p.Open() || p.RedirectURL != "" || p.Misconfigured
	})
	if err == nil && p.Misconfigured {
		err = ErrMisconfigured
	}
	return p, err
}

// The wallet is in this database, so all of it fits in one transaction. A
// refusal rolls the attempt back too.
func payFromWallet(tx database.Tx, o order.Order, p payment.Payment) error {
	if err := settle(tx, o, p, AttemptReport{State: Charged, Amount: p.Amount, Currency: p.Currency}, byShopper); err != nil {
		return err
	}
	return wallet.Pay(tx, o.CustomerID, p.ID, p.Amount)
}

func requirePayable(o order.Order, method payment.Method, attempt int) error {
	switch minimum := o.Currency.MinimumCharge(); {
	case o.Status != order.PendingPayment:
		return fault.New(fault.InvalidTransition, "The order is %s, so there is nothing to pay.", o.Status.Words()).
			With("order_status", o.Status)
	case method == payment.Wallet:
		return nil
	case o.Total < minimum:
		return fault.New(fault.AmountTooSmall, "A card cannot be charged less than %s.", o.Currency.Format(minimum))
	case attempt > maxCardAttempts:
		return fault.New(fault.TooManyAttempts, "An order allows %d card attempts. Cancel it and order again.", maxCardAttempts)
	}
	return nil
}

func inProgress(p payment.Payment) error {
	if p.Misconfigured { // waiting would not help
		return ErrMisconfigured
	}
	return fault.New(fault.PaymentInProgress, "A %s payment of this order may still succeed. Wait for it, or cancel it.", p.Method).
		With("payment_id", p.ID)
}

func notePayment(tx database.Tx, p payment.Payment, what string, why cause) error {
	return order.Note(tx, p.OrderID, "payment", fmt.Sprintf("Attempt %d (%s) %s", p.Attempt, p.Method, what), why.name)
}

// A card number typed in here must be refused before it is stored.
var paymentMethodID = regexp.MustCompile(`^pm_\w{1,200}$`)

func (s *Service) checkPayment(request *PaymentRequest) error {
	var wrong fault.Fields
	request.Method = payment.Method(strings.TrimSpace(string(request.Method)))
	request.PaymentMethod = strings.TrimSpace(request.PaymentMethod)
	switch request.Method {
	case payment.Card:
		if !paymentMethodID.MatchString(request.PaymentMethod) {
			wrong.Add("payment_method", "must be the provider's id for a card, such as pm_card_visa, and never a card number")
		}
	case payment.Hosted, payment.Wallet:
		if request.PaymentMethod != "" {
			wrong.Add("payment_method", `goes only with the method "card"`)
		}
	default:
		wrong.Add("method", `must be "card", "hosted" or "wallet"`)
	}
	wrong.Optional("return_url", &request.ReturnURL, 2000)
	if request.ReturnURL != "" && !s.isOurs(request.ReturnURL) {
		wrong.Add("return_url", "must be on this shop's PUBLIC_URL, or on one of its CORS_ORIGINS")
	}
	return wrong.Err()
}

// isOurs keeps the provider's page from forwarding a shopper to a stranger's.
func (s *Service) isOurs(link string) bool {
	parsed, err := url.Parse(link)
	if err != nil || parsed.User != nil {
		return false
	}
	origin := strings.ToLower(parsed.Scheme + "://" + parsed.Host)
	return origin == s.PublicURL || slices.Contains(s.OtherOrigins, origin)
}
