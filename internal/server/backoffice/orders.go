package backoffice

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/order"
	"github.com/oncecart/oncecart/internal/shop/payment"
	"github.com/oncecart/oncecart/internal/shop/shipment"
)

func (o *office) orders(c *gin.Context) (page, error) {
	filter, err := filterOf(c)
	if err != nil {
		return page{}, err
	}
	list, err := checkout.FindOrders(o.read(c), filter, pageOf(c))
	return page{"orders", gin.H{"Orders": list, "Statuses": order.Statuses}}, err
}

func filterOf(c *gin.Context) (checkout.OrderFilter, error) {
	var wrong fault.Fields
	day := func(name string, later int) time.Time {
		if c.Query(name) == "" {
			return time.Time{}
		}
		start, err := time.Parse(time.DateOnly, c.Query(name))
		if err != nil {
			wrong.Add(name, "must be a date such as 2030-01-31")
		}
		return start.AddDate(0, 0, later)
	}
	filter := checkout.OrderFilter{Status: order.Status(c.Query("status")), Search: c.Query("q"), From: day("from", 0), Before: day("to", 1)}
	return filter, wrong.Err()
}

func (o *office) order(c *gin.Context) (page, error) {
	whole, err := checkout.GetOrder(o.read(c), httpkit.ID(c))
	if err != nil {
		return page{}, err
	}
	timeline, err := order.Timeline(o.read(c), whole.ID)
	slices.Reverse(timeline)
	messages := slices.DeleteFunc(slices.Clone(timeline), func(e order.Entry) bool { return e.Kind != "message" })
	return page{"order", gin.H{
		"Order": whole, "Timeline": timeline, "Messages": messages, "Disputed": slices.ContainsFunc(whole.Payments, payment.Payment.Disputed),
	}}, err
}

func orderPath(c *gin.Context) string { return rowPath("orders", httpkit.ID(c).String()) }

func (o *office) ship(c *gin.Context, f *form) (outcome, error) {
	tracking := shipment.Tracking{Carrier: database.NullText(f.Get("carrier")), TrackingNumber: database.NullText(f.Get("tracking_number"))}
	return o.move(c, f, "Marked as shipped.", func(tx database.Tx) (once.Layer, error) { return checkout.Ship(tx, httpkit.ID(c), tracking) })
}

func (o *office) complete(c *gin.Context, f *form) (outcome, error) {
	return o.move(c, f, "Marked as completed.", func(tx database.Tx) (once.Layer, error) { return checkout.Complete(tx, httpkit.ID(c)) })
}

func (o *office) move(c *gin.Context, f *form, message string, step func(database.Tx) (once.Layer, error)) (outcome, error) {
	result := done(orderPath(c), "%s", message)
	err := o.once(c, f, func(tx database.Tx) (err error) {
		result.caughtBy, err = step(tx)
		return err
	})
	return result, err
}

// cancel may have to call the provider, which cannot happen in the token's
// transaction. So the token covers the decision, and a repeat goes on to the
// state machine, which alone knows whether the first got all the way.
func (o *office) cancel(c *gin.Context, f *form) (outcome, error) {
	result := done(orderPath(c), "The order is cancelled.")
	err := o.once(c, f, func(tx database.Tx) error {
		current, err := order.Lock(tx, httpkit.ID(c))
		if err == nil && current.Status == order.Paid && f.Get("status") != string(order.Paid) {
			return fault.New(fault.VersionConflict, "Not cancelled: the order was paid while this page was open. Cancelling it now refunds it.")
		}
		return err
	})
	if err == nil || errors.Is(err, guard.ErrTokenUsed) {
		result.caughtBy, err = o.shop.CancelOrder(c.Request.Context(), httpkit.ID(c))
	}
	return result, err
}

func (o *office) refund(c *gin.Context, f *form) (outcome, error) {
	var started *payment.Refund
	err := o.once(c, f, func(tx database.Tx) (err error) {
		started, err = startRefund(tx, c, f)
		return err
	})
	result := outcome{to: orderPath(c)}
	if err != nil {
		return result, err
	}

	// The refund is stored, so nothing from here on may bring its form back to be sent again.
	amount := started.Currency.Format(started.Amount)
	switch refund, err := o.shop.AwaitRefund(c.Request.Context(), started.ID, true); {
	case fault.Is(err, fault.ProviderMisconfigured):
		result.notice = notice{"warn", err.Error()}
	case refund.Status == payment.Succeeded:
		result.notice = notice{"good", "Refunded " + amount + "."}
	case refund.Status == payment.Failed:
		result.notice = notice{"bad", "The provider refused the refund of " + amount + "."}
	default:
		result.notice = notice{"info", "The refund of " + amount + " is on its way. The shop will see it through."}
	}
	return result, nil
}

// startRefund refuses a form from before another refund. Each of two tabs has a
// token of its own, so the token would let both pay for the same return.
func startRefund(tx database.Tx, c *gin.Context, f *form) (*payment.Refund, error) {
	if _, err := order.Lock(tx, httpkit.ID(c)); err != nil {
		return nil, err
	}
	current, err := checkout.GetOrder(tx.DB, httpkit.ID(c))
	if err != nil {
		return nil, err
	}
	if f.Get("refundable") != strconv.FormatInt(current.Refundable, 10) {
		return nil, fault.New(fault.VersionConflict, "Nothing was refunded: this order's refunds changed while the page was open, "+
			"and %s is now left. Check them before you send this again.", current.Currency.Format(current.Refundable))
	}
	return checkout.StartRefund(tx, current.ID, refundRequest(f, current))
}

func refundRequest(f *form, current checkout.Order) (request checkout.RefundRequest) {
	if f.checked("to_wallet") {
		request.To = payment.ToWallet
	}
	switch f.Get("by") {
	case "full":
		request.Full, request.Restock = true, f.checked("restock")
	case "amount":
		if request.Amount = new(f.amount("amount", 1)); *request.Amount > current.Refundable {
			f.wrong.Add("amount", "must be at most %s", current.Currency.Format(current.Refundable))
		}
	default:
		request.Items, request.Restock = refundItems(f, current.Items), f.checked("restock")
	}
	return request
}

func refundItems(f *form, lines []order.Line) (items []checkout.Item) {
	name := func(i int) string { return "units-" + strconv.Itoa(i) }
	for i, line := range lines {
		if units := f.optionalNumber(name(i)); units != nil && *units != 0 {
			f.wrong.Between(name(i), *units, 0, line.Quantity-line.RefundedQuantity)
			items = append(items, checkout.Item{SKU: line.SKU, Quantity: *units})
		}
	}
	if len(items) == 0 {
		first := slices.IndexFunc(lines, func(l order.Line) bool { return l.RefundedQuantity < l.Quantity })
		f.wrong.Add(name(max(first, 0)), "needs a number of units, here or on another line")
	}
	return items
}
