package order

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

const (
	// About a page of text.
	maxMessageLength = 2000
	// The timeline shows them all at once.
	maxMessages = 100
)

// Message is what a customer wrote to the shop about an order.
type Message struct {
	ID        uuid.UUID `json:"id"`
	OrderID   uuid.UUID `json:"order_id"`
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"created_at"`
}

// AddMessage stores a customer's message on their own order.
func AddMessage(tx database.Tx, customerID, id uuid.UUID, text string) (Message, error) {
	var wrong fault.Fields
	if wrong.Paragraphs("text", &text, maxMessageLength); text == "" {
		wrong.Add("text", "is required")
	}
	if err := wrong.Err(); err != nil {
		return Message{}, err
	}
	if _, err := LockOwn(tx, customerID, id); err != nil { // the lock keeps the count true
		return Message{}, err
	}
	full := fault.Field("text", "cannot be added: an order takes at most %d messages", maxMessages)
	return database.OneOr[Message](tx.DB, full, `
		INSERT INTO order_messages (id, order_id, text)
		SELECT $1, $2, $3 WHERE (SELECT count(*) FROM order_messages WHERE order_id = $2) < $4
		RETURNING *`, database.NewID(), id, text, maxMessages)
}

// Messages pages through the messages on a customer's own order, newest first.
func Messages(q *gorm.DB, customerID, id uuid.UUID, page database.Page) (database.List[Message], error) {
	_, err := database.OneOr[bool](q, ErrNoOrder, `SELECT true FROM orders WHERE id = $1 AND customer_id = $2`, id, customerID)
	if err != nil {
		return database.List[Message]{}, err
	}
	return database.NewestFirst(q.Table("order_messages").Where("order_id = ?", id), page,
		func(m Message) uuid.UUID { return m.ID })
}
