package checkout

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/platform/money"
	"github.com/oncecart/oncecart/internal/shop/inventory"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
	"github.com/oncecart/oncecart/internal/shop/wallet"
)

// RefundRequest asks for money to go back: an Amount, some Items, or in Full.
type RefundRequest struct {
	Amount  *int64              `json:"amount"`
	Items   []Item              `json:"items"`
	Full    bool                `json:"full"`
	Restock bool                `json:"restock"`
	To      payment.Destination `json:"to"`
}

// StartRefund stores a refund. Call AwaitRefund once tx has committed.
//
// Two refunds that each saw the whole payment left would together exceed it. The
// order's lock makes the second wait, and then count the first, even while that
// is only pending. A refund made in the provider's dashboard is beyond its reach.
func StartRefund(tx database.Tx, orderID uuid.UUID, request RefundRequest) (*payment.Refund, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	o, err := order.Lock(tx, orderID)
	if err != nil {
		return nil, err
	}
	paid, left, err := refundable(tx, o.ID)
	if err != nil {
		return nil, err
	}

	refund := payment.Refund{Amount: left, Destination: request.To}
	if request.Amount != nil {
		refund.Amount = *request.Amount
	} else if !request.Full {
		if refund.Items, refund.Amount, err = claimItems(tx, o.ID, request.Items); err != nil {
			return nil, err
		}
	}
	if refund.Amount > left || left == 0 {
		return nil, fault.New(fault.RefundExceedsPayment, "%s is left to refund.", o.Currency.Format(left)).With("refundable", left)
	}

	if request.Restock {
		if err := restock(tx, o.ID, refund.Items); err != nil {
			return nil, err
		}
	}
	return openRefund(tx, o, paid, refund)
}

// AwaitRefund returns the refund once the provider has answered, or as it stands
// after PaymentWait. The request that started it also drives it.
func (s *Service) AwaitRefund(ctx context.Context, id uuid.UUID, started bool) (payment.Refund, error) {
	r, err := await(ctx, s, id, started, payment.GetRefund, s.driveRefund, func(r payment.Refund) bool {
		return r.Status != payment.Pending || r.ProviderID != "" || r.Misconfigured
	})
	if err == nil && r.Misconfigured {
		err = ErrMisconfigured
	}
	return r, err
}

func refundable(tx database.Tx, orderID uuid.UUID) (paid payment.Payment, left int64, err error) {
	latest, err := payment.Latest(tx.DB, orderID)
	switch {
	case err != nil:
		return paid, 0, err
	case latest == nil || latest.Status != payment.Succeeded:
		return paid, 0, fault.New(fault.RefundExceedsPayment, "Nothing has been paid for this order.").With("refundable", 0)
	case latest.Disputed():
		return paid, 0, fault.New(fault.PaymentDisputed, "The payment is disputed, so the shopper's bank has taken the money back already.")
	}
	refunded, err := payment.RefundedOrPending(tx, orderID)
	return *latest, max(0, latest.Amount-refunded), err
}

// claimItems counts units as refunded, and prices them at what they really cost.
func claimItems(tx database.Tx, orderID uuid.UUID, wanted []Item) (items []payment.RefundedItem, total int64, err error) {
	lines, err := order.Lines(tx.DB, orderID)
	if err != nil {
		return nil, 0, err
	}
	units := make([]int64, len(lines))
	for i, item := range wanted {
		at := slices.IndexFunc(lines, func(l order.Line) bool { return strings.EqualFold(l.SKU, item.SKU) })
		if at < 0 {
			return nil, 0, fault.Field(fmt.Sprintf("items[%d].sku", i), "%q is not in this order", item.SKU)
		}
		units[at] += item.Quantity
	}
	for i, line := range lines {
		if units[i] == 0 {
			continue
		}
		if left := line.Quantity - line.RefundedQuantity; units[i] > left {
			return nil, 0, fault.New(fault.RefundExceedsPayment, "%d of %s are left to refund.", left, line.SKU)
		}
		amount := line.RefundFor(units[i])
		if err := order.CountRefunded(tx, orderID, line.ProductID, units[i], amount); err != nil {
			return nil, 0, err
		}
		items = append(items, payment.RefundedItem{ProductID: line.ProductID, SKU: line.SKU, Quantity: units[i], Amount: amount})
		total += amount
	}
	if total == 0 {
		return nil, 0, fault.Field("items", "cost nothing, so there is nothing to refund")
	}
	return items, total, nil
}

// restock puts the refunded items back, or the whole order if none are named.
// A refund that repeats a failed one finds its units back already, so a line never
// has more of them restocked than refunded.
func restock(tx database.Tx, orderID uuid.UUID, items []payment.RefundedItem) error {
	if len(items) == 0 {
		return restockAll(tx, orderID)
	}
	units, err := database.All[inventory.Units](tx.DB, `
		SELECT product_id, least(item.quantity, refunded_quantity - restocked) AS quantity
		FROM jsonb_to_recordset($2) AS item (product_id uuid, quantity bigint)
		JOIN order_lines USING (product_id) JOIN reservations USING (order_id, product_id)
		WHERE order_id = $1 AND restocked < refunded_quantity`, orderID, items)
	if err != nil {
		return err
	}
	return inventory.Restock(tx, orderID, units)
}

// openRefund stores a refund of paid. One that goes to the wallet is finished at once.
func openRefund(tx database.Tx, o order.Order, paid payment.Payment, draft payment.Refund) (*payment.Refund, error) {
	draft.OrderID, draft.Currency, draft.Origin = o.ID, o.Currency, payment.FromShop
	toWallet := draft.Destination == payment.ToWallet || paid.Method == payment.Wallet
	if !toWallet {
		draft.IntentID = paid.IntentID
	}
	refund, err := payment.InsertRefund(tx, draft)
	if err != nil {
		return nil, err
	}
	if err := noteRefund(tx, *refund, "started", byAdmin); err != nil || !toWallet {
		return refund, err
	}
	if err := settleRefund(tx, o, refund.ID, payment.Succeeded, "", byAdmin); err != nil {
		return nil, err
	}
	return refund, wallet.Refund(tx, o.CustomerID, refund.ID, refund.Amount)
}

func (r *RefundRequest) check() error {
	var wrong fault.Fields
	checkItems(&wrong, r.Items)
	switch byAmount, byItem := r.Amount != nil, len(r.Items) > 0; {
	case byAmount && !byItem && !r.Full:
		wrong.Between("amount", *r.Amount, 1, money.Max)
		if r.Restock {
			wrong.Add("restock", "needs items or full, since an amount names no units")
		}
	case byAmount || byItem == r.Full:
		wrong.Add("amount", "or items or full is required, and only one of them")
	}
	switch r.To = payment.Destination(strings.TrimSpace(string(r.To))); r.To {
	case "":
		r.To = payment.ToOriginal
	case payment.ToOriginal, payment.ToWallet:
	default:
		wrong.Add("to", `must be "original" or "wallet"`)
	}
	return wrong.Err()
}
