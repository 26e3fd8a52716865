package sandbox

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// apiVersion is the account's version, which events carry whatever the
// client's is. It is that of the OpenAPI file that the tests check against.
const apiVersion = "2026-08-26.dahlia"

// overtakeWithin is how long a reordered event waits for a later one, unless
// its rule says: time for a shop to take its next step.
const overtakeWithin = time.Second

var eventTypes = []string{
	"payment_intent.succeeded", "payment_intent.payment_failed", "payment_intent.canceled",
	"payment_intent.requires_action", "payment_intent.processing",
	"checkout.session.completed", "checkout.session.expired",
	"checkout.session.async_payment_succeeded", "checkout.session.async_payment_failed",
	"refund.created", "refund.updated", "refund.failed",
	"charge.refunded", "charge.dispute.created", "charge.dispute.closed",
}

// Event is something that happened, whether or not its webhook was sent.
type Event struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	OrderID string `json:"order_id"`
	Created int64  `json:"created"`
	Object  any    `json:"object"` // as it was then
}

// UnmarshalJSON keeps the object's bytes, so a webhook sent again is exact.
func (e *Event) UnmarshalJSON(data []byte) error {
	type plain Event
	e.Object = new(json.RawMessage)
	return json.Unmarshal(data, (*plain)(e))
}

// Payload returns the body of the event's webhook.
func (e *Event) Payload() []byte {
	type data struct {
		Object any `json:"object"`
	}
	return mustEncode(struct {
		ID              string `json:"id"`
		Object          string `json:"object"`
		APIVersion      string `json:"api_version"`
		Created         int64  `json:"created"`
		Data            data   `json:"data"`
		Livemode        bool   `json:"livemode"`
		PendingWebhooks int    `json:"pending_webhooks"`
		Type            string `json:"type"`
	}{e.ID, "event", apiVersion, e.Created, data{e.Object}, false, 1, e.Type})
}

// emit records an event and, faults allowing, queues its webhook. No worker
// sees it before update has saved it and let go of the lock.
func (s *Server) emit(eventType string, object any) {
	e := &Event{ID: newID("evt"), Type: eventType, OrderID: s.orderBehind(object), Created: time.Now().Unix(), Object: object}
	s.put(entry{Event: e})
	t := target{eventType: eventType, orderID: e.OrderID}
	if s.webhooks.url == "" || s.faults.fire(DropWebhook, t) != nil {
		return
	}
	s.put(entry{Send: e.ID})
	if repeat := s.faults.fire(RepeatWebhook, t); repeat != nil {
		s.sendAfter(repeat.delay(), s.newDelivery(e))
	}
	d := s.newDelivery(e)
	if late := s.faults.fire(DelayWebhook, t); late != nil {
		s.sendAfter(late.delay(), d)
	} else if reorder := s.faults.pick(ReorderWebhook, t); reorder != nil {
		s.park(d, cmp.Or(reorder.delay(), overtakeWithin))
	} else {
		s.send(d)
	}
}

// park keeps a delivery back until a later one overtakes it, or patience ends.
func (s *Server) park(d *delivery, patience time.Duration) {
	s.webhooks.parked = append(s.webhooks.parked, d)
	time.AfterFunc(patience, func() {
		s.locked(func() { s.unpark(func(parked *delivery) bool { return parked == d }) })
	})
}

// overtake sends what was parked before an event that has now been delivered.
// Only this counts as a reordering.
func (s *Server) overtake(delivered *Event) {
	s.unpark(func(d *delivery) bool {
		overtaken := d.event.OrderID == delivered.OrderID && s.events.position[d.event.ID] < s.events.position[delivered.ID]
		if overtaken {
			s.faults.count(ReorderWebhook)
		}
		return overtaken
	})
}

func (s *Server) unpark(which func(*delivery) bool) {
	s.webhooks.parked = slices.DeleteFunc(s.webhooks.parked, func(d *delivery) bool {
		leaves := which(d)
		if leaves {
			s.send(d)
		}
		return leaves
	})
}

// Events returns an order's events, oldest first; with "", every event.
func (s *Server) Events(orderID string) []Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	events := []Event{}
	for _, e := range s.events.rows {
		if orderID == "" || e.OrderID == orderID {
			events = append(events, *e)
		}
	}
	return events
}

// Redeliver sends an event again, or for the first time if it was dropped. No
// fault rule applies to it.
func (s *Server) Redeliver(eventID string) error {
	return s.update(func() error {
		e := s.events.get(eventID)
		switch {
		case e == nil:
			return noSuch("event", eventID, "id")
		case s.webhooks.url == "":
			return refused("", "There is no webhook URL to send it to.")
		}
		s.put(entry{Send: e.ID})
		s.send(s.newDelivery(e))
		return nil
	})
}
