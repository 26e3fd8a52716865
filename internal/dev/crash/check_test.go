package crash

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

// soundRun is a card order with one mug returned, and a wallet order with a coupon.
func soundRun() Records {
	paid, refund := Told{"pay-1", "SUCCEEDED", 3000}, Told{"refund-1", "SUCCEEDED", 1000}
	return Records{
		Clients: Clients{Stock: map[string]int64{"mug": 10}, Checkouts: []*Checkout{
			{
				Email: "a", CustomerID: "guest", Orders: []Told{{ID: "order-1", Amount: 3000}},
				Payments: []Told{{"pay-1", "PENDING", 3000}, paid}, Moves: []string{"SHIPPED"},
				Refunds: []Told{{"refund-1", "PENDING", 1000}}, RefundsAsked: 1, Restocked: []string{"mug"},
			},
			{Email: "b", CustomerID: "regular", Credited: 5000, Orders: []Told{{ID: "order-2", Amount: 900}}},
		}},
		Database: Database{
			Orders: []Order{
				{
					ID: "order-1", Email: "a", CustomerID: "guest", Status: "SHIPPED", Total: 3000, WasPaid: true,
					Units: map[string]int64{"mug": 3}, Payments: []Told{paid}, Refunds: []Refund{{Told: refund}},
					Receipts: 1, Shipments: []string{"SHIPPED"},
				},
				{
					ID: "order-2", Email: "b", CustomerID: "regular", Status: "PAID", Total: 900, WasPaid: true, Coupon: "TEN",
					Units: map[string]int64{"mug": 1}, Payments: []Told{{"pay-2", "SUCCEEDED", 900}}, WalletEntries: []int64{-900},
					Receipts: 1, Shipments: []string{"OPEN"},
				},
			},
			Stock:   map[string]int64{"mug": 7},
			Coupons: []Coupon{{Code: "TEN", Uses: 1, MaxUses: 1}},
			Wallets: map[string]int64{"regular": 4100},
		},
		Provider: []sandbox.Charge{
			{OrderID: "order-1", Amount: 3000}, // declined
			{OrderID: "order-1", Amount: 3000, Succeeded: true, Refunds: []sandbox.Refund{{Amount: 1000, Status: "succeeded"}}},
		},
	}
}

func TestTheCheckerNamesEachKindOfDamage(t *testing.T) {
	t.Parallel()
	charge := func(r *Records, order string, refunds ...sandbox.Refund) {
		r.Provider = append(r.Provider, sandbox.Charge{OrderID: order, Amount: 3000, Succeeded: true, Refunds: refunds})
	}
	stick := func(o *Order, flagged bool) {
		o.Refunds[0].Status, o.Refunds[0].Stuck, o.Refunds[0].Flagged = "PENDING", true, flagged
	}
	for name, test := range map[string]struct {
		damage func(r *Records, first *Order)
		rules  []string
	}{
		"none":             {func(*Records, *Order) {}, nil},
		"a doubled charge": {func(r *Records, _ *Order) { charge(r, "order-1") }, []string{"one charge", "money"}},
		"a doubled charge, given back": {
			func(r *Records, _ *Order) { charge(r, "order-1", sandbox.Refund{Amount: 3000}) }, []string{"one charge"},
		},
		"a card beside the wallet": {func(r *Records, _ *Order) { charge(r, "order-2") }, []string{"one charge", "money"}},
		"a lost order": {
			func(r *Records, _ *Order) { r.Database.Orders = r.Database.Orders[1:] }, []string{"acknowledged", "money", "stock"},
		},
		"a doubled order": {func(r *Records, _ *Order) {
			r.Database.Orders = append(r.Database.Orders, Order{ID: "order-3", Email: "a", Status: "CANCELLED"})
		}, []string{"one order"}},
		"a doubled receipt":  {func(_ *Records, o *Order) { o.Receipts++ }, []string{"one receipt"}},
		"a lost receipt":     {func(_ *Records, o *Order) { o.Receipts-- }, []string{"one receipt"}},
		"a doubled shipment": {func(_ *Records, o *Order) { o.Shipments = append(o.Shipments, "OPEN") }, []string{"one shipment"}},
		"a doubled refund":   {func(r *Records, _ *Order) { r.Provider[1].Refunds[0].Amount *= 2 }, []string{"money"}},
		"an unasked refund":  {func(r *Records, _ *Order) { r.Clients.Checkouts[0].RefundsAsked = 0 }, []string{"one refund"}},
		"an unknown payment": {
			func(r *Records, _ *Order) { r.Database.Orders[1].Payments[0].Status = "PENDING" }, []string{"known outcome"},
		},
		"a success taken back":      {func(_ *Records, o *Order) { o.Payments[0].Status = "FAILED" }, []string{"acknowledged"}},
		"a cancel that keeps money": {func(r *Records, _ *Order) { r.Database.Orders[1].Status = "CANCELLED" }, []string{"money", "stock"}},
		"a stuck refund, flagged":   {func(r *Records, o *Order) { stick(o, true); r.Provider[1].Refunds = nil }, nil},
		"a stuck refund, hidden":    {func(r *Records, o *Order) { stick(o, false); r.Provider[1].Refunds = nil }, []string{"known outcome"}},
		"a stuck refund, paid out":  {func(_ *Records, o *Order) { stick(o, true) }, []string{"money"}},
		"leaked stock":              {func(r *Records, _ *Order) { r.Database.Stock["mug"]-- }, []string{"stock"}},
		"an uncounted coupon":       {func(_ *Records, o *Order) { o.Coupon = "TEN" }, []string{"coupons"}},
		"a doubled credit":          {func(r *Records, _ *Order) { r.Database.Wallets["regular"] += 5000 }, []string{"wallets"}},
		"a wrong refusal":           {func(r *Records, _ *Order) { r.Clients.Checkouts[0].Surprises = []string{"404"} }, []string{"answers"}},
		"a failed audit":            {func(r *Records, _ *Order) { r.Database.Audit = []audit.Violation{{Rule: "any"}} }, []string{"audit"}},
	} {
		records := soundRun()
		test.damage(&records, &records.Database.Orders[0])
		var rules []string
		for _, violation := range Check(records) {
			rules = append(rules, violation.Rule)
		}
		assert.Equal(t, test.rules, rules, name)
	}
}
