// Package customer knows who is calling. Identity is a token, never a typed
// e-mail address.
package customer

import (
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

var errUnknownToken = fault.New(fault.Unauthorized,
	"The access token is missing, unknown or expired. POST /v1/customers gives a new one.")

// Session is a customer's new token. Only its hash is kept, so it is shown once.
type Session struct {
	ID          uuid.UUID `json:"id"`
	AccessToken string    `json:"access_token"`
	ExpiresAt   time.Time `json:"expires_at"`
}

// SignIn issues a token to the customer with an external id, who is created at
// first sight. Without one it makes a new guest. It is a single statement, so it
// needs no transaction.
func SignIn(q *gorm.DB, externalID string, ttl time.Duration) (Session, error) {
	token := "oc_" + rand.Text()
	// DO UPDATE, because DO NOTHING would return no row for a known customer.
	session, err := database.One[Session](q, `
		WITH customer AS (
			INSERT INTO customers (id, external_id) VALUES ($1, $2)
			ON CONFLICT (external_id) WHERE external_id IS NOT NULL DO UPDATE SET external_id = $2
			RETURNING id
		)
		INSERT INTO customer_tokens (hash, customer_id, expires_at) SELECT $3, id, now() + $4 FROM customer
		RETURNING customer_id AS id, expires_at`, database.NewID(), database.NullText(externalID), hash(token), ttl)
	session.AccessToken = token
	return session, err
}

// Authenticate returns the customer whose token this is.
func Authenticate(q *gorm.DB, token string) (uuid.UUID, error) {
	if token == "" {
		return uuid.Nil, errUnknownToken
	}
	return database.OneOr[uuid.UUID](q, errUnknownToken,
		`SELECT customer_id FROM customer_tokens WHERE hash = $1 AND expires_at > now()`, hash(token))
}

// SignOut revokes all of a customer's tokens.
func SignOut(tx database.Tx, id uuid.UUID) error {
	return tx.Exec(`DELETE FROM customer_tokens WHERE customer_id = $1`, id).Error
}

// PruneTokens deletes up to limit expired tokens.
func PruneTokens(tx database.Tx, limit int) (deleted int64, err error) {
	return tx.Count(`
		DELETE FROM customer_tokens
		WHERE hash IN (SELECT hash FROM customer_tokens WHERE expires_at <= now() LIMIT $1)`, limit)
}

// PruneGuests deletes up to limit guests who can no longer sign in, and have left nothing behind.
func PruneGuests(tx database.Tx, limit int) (deleted int64, err error) {
	return tx.Count(`
		DELETE FROM customers WHERE id IN (
			SELECT id FROM customers c
			WHERE external_id IS NULL
				AND NOT EXISTS (SELECT FROM customer_tokens WHERE customer_id = c.id)
				AND NOT EXISTS (SELECT FROM carts WHERE customer_id = c.id)
				AND NOT EXISTS (SELECT FROM wallets WHERE customer_id = c.id)
			LIMIT $1 FOR UPDATE SKIP LOCKED)`, limit)
}

// A token has 128 random bits, so a fast hash is enough.
func hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}
