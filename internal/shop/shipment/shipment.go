// Package shipment holds the one parcel of an order.
//
// The merchant and the fulfilment consumer both write it, in either order. Each
// write is an upsert on the unique order id, so they end with the same one row.
package shipment

import (
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Shipment is a parcel: OPEN, then SHIPPED or WITHDRAWN.
type Shipment struct {
	ID      uuid.UUID `json:"id"`
	OrderID uuid.UUID `json:"order_id"`
	Status  string    `json:"status"`
	// Items is what was sent, and empty until then.
	Items []Item `json:"items" gorm:"serializer:json"`
	Tracking
	CreatedAt time.Time  `json:"created_at"`
	ShippedAt *time.Time `json:"shipped_at"`
}

// Tracking is how to follow a parcel.
type Tracking struct {
	Carrier        database.NullText `json:"carrier"`
	TrackingNumber database.NullText `json:"tracking_number"`
}

// Item is some units of one product in a parcel.
type Item struct {
	SKU      string `json:"sku"`
	Quantity int64  `json:"quantity"`
}

// Open gives each order its shipment, unless it has one.
func Open(tx database.Tx, orderIDs []uuid.UUID) error {
	return tx.Exec(`
		INSERT INTO shipments (id, order_id, status) SELECT *, 'OPEN' FROM unnest($1::uuid[], $2::uuid[])
		ON CONFLICT DO NOTHING`, database.NewIDs(len(orderIDs)), orderIDs).Error
}

// Send marks an order's shipment as sent, and opens it first if nobody has.
func Send(tx database.Tx, orderID uuid.UUID, items []Item, t Tracking) (Shipment, error) {
	return database.One[Shipment](tx.DB, `
		INSERT INTO shipments (id, order_id, status, items, carrier, tracking_number, shipped_at)
		VALUES ($1, $2, 'SHIPPED', $3, $4, $5, now())
		ON CONFLICT (order_id) DO UPDATE
		SET status = 'SHIPPED', items = $3, carrier = $4, tracking_number = $5, shipped_at = now()
		RETURNING *`, database.NewID(), orderID, items, t.Carrier, t.TrackingNumber)
}

// Withdraw takes back each order's shipment, if it is open.
func Withdraw(tx database.Tx, orderIDs []uuid.UUID) error {
	return tx.Exec(`UPDATE shipments SET status = 'WITHDRAWN' WHERE order_id = ANY ($1) AND status = 'OPEN'`, orderIDs).Error
}
