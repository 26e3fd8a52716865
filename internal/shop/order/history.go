package order

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Entry is one thing that happened to an order, and what made it happen.
type Entry struct {
	At time.Time `json:"at"`
	// Kind is transition, payment, refund, webhook, dispute or message.
	Kind   string            `json:"kind"`
	Status database.NullText `json:"status"`
	Text   string            `json:"text"`
	Cause  string            `json:"cause"`
}

// Note adds an entry to an order's history.
func Note(tx database.Tx, id uuid.UUID, kind, text, cause string) error {
	return tx.Queue(`INSERT INTO order_history (order_id, kind, text, cause) VALUES ($1, $2, $3, $4)`,
		id, kind, text, cause)
}

// Timeline returns an order's history and messages, oldest first.
func Timeline(q *gorm.DB, id uuid.UUID) ([]Entry, error) {
	entries, err := database.All[Entry](q, `
		SELECT at, id, kind, status, text, cause FROM order_history WHERE order_id = $1
		UNION ALL
		SELECT created_at, NULL, 'message', NULL, text, 'customer' FROM order_messages WHERE order_id = $1
		ORDER BY at, id`, id)
	if err == nil && len(entries) == 0 { // every order has at least its placing
		return nil, ErrNoOrder
	}
	return entries, err
}
