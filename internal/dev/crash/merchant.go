package crash

import (
	"context"
	"sync"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

func (s *shopper) asAdmin(path string, body any, refusals ...string) call {
	c := s.post("/v1/admin"+path, body, refusals...)
	c.token = rig.AdminKey
	return c
}

// fulfil is the back office: several people who ship, refund and cancel a paid
// order at the same moment.
func (s *shopper) fulfil(ctx context.Context) {
	var staff sync.WaitGroup
	defer staff.Wait()
	if s.chance(40) {
		ship := s.clicks(s.asAdmin("/orders/"+s.orderID+"/ship", nil, "invalid_transition"))
		staff.Go(func() { s.move(ctx, "SHIPPED", ship) })
	}
	if s.chance(6) {
		cancel := s.clicks(s.asAdmin("/orders/"+s.orderID+"/cancel", nil, "invalid_transition"))
		s.note(func(c *Checkout) { c.RefundsAsked++ })
		staff.Go(func() { s.move(ctx, "CANCELLED", cancel) })
	}
	for odds := 15; s.chance(odds); odds = 40 { // a second refund may not fit beside the first
		body, restocked := s.chooseRefund()
		refund := s.clicks(s.asAdmin("/orders/"+s.orderID+"/refunds", body, "refund_exceeds_payment"))
		staff.Go(func() { s.refund(ctx, refund, restocked) })
	}
}

func (s *shopper) chooseRefund() (body rig.Object, restocked string) {
	body = rig.Object{"to": s.oneOf("original", "original", "original", "wallet")}
	if s.chance(60) {
		body["amount"] = 1 + s.dice.Int64N(s.record.Orders[0].Amount)
		return body, ""
	}
	body["items"], body["restock"] = []rig.Object{{"sku": s.firstSKU, "quantity": 1}}, true
	return body, s.firstSKU
}

func (s *shopper) refund(ctx context.Context, clicks []call, restocked string) {
	accepted := s.submit(ctx, clicks...)
	s.note(func(c *Checkout) {
		c.RefundsAsked++
		for _, r := range accepted {
			c.Refunds = append(c.Refunds, Told{ID: r.ID, Amount: r.Amount, Status: r.status()})
		}
		if len(accepted) > 0 && restocked != "" {
			c.Restocked = append(c.Restocked, restocked)
		}
	})
	if len(accepted) > 1 && accepted[0].ID != accepted[1].ID {
		s.surprise("one key made the refunds %s and %s", accepted[0].ID, accepted[1].ID)
	}
}
