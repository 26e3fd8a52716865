// Package report sums up the shop for its merchant. Days are those of UTC.
package report

import (
	"time"

	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Day is the money that moved on one day, tax and shipping included.
type Day struct {
	Day      time.Time
	Orders   int64
	Sales    int64
	Refunded int64
}

// Sales returns the last few days, today last. A sale counts when it is paid.
func Sales(q *gorm.DB, days int) ([]Day, error) {
	return database.All[Day](q, `
		SELECT day, orders, sales, refunded
		FROM (
			SELECT date_trunc('day', now(), 'UTC') - ago * interval '24 hours' AS day FROM generate_series(0, $1::int - 1) ago
		) days, LATERAL (
			SELECT count(*) AS orders, coalesce(sum(amount), 0)::bigint AS sales FROM payments
			WHERE status = 'SUCCEEDED' AND settled_at >= day AND settled_at < day + interval '24 hours'
		) paid, LATERAL (
			SELECT coalesce(sum(amount), 0)::bigint AS refunded FROM refunds
			WHERE status = 'SUCCEEDED' AND origin <> 'surplus' AND settled_at >= day AND settled_at < day + interval '24 hours'
		) returned
		ORDER BY day`, days)
}

// ToShip counts the paid orders that have not left yet.
func ToShip(q *gorm.DB) (int64, error) {
	return database.One[int64](q, `SELECT count(*) FROM orders WHERE status = 'PAID'`)
}
