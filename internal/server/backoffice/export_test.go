package backoffice

import (
	"time"

	"github.com/oncecart/oncecart/internal/server/api"
)

// SessionUntil makes the cookie of a sign-in that ends at expiry.
func SessionUntil(a *api.API, expiry time.Time) string {
	return sessionCookie + "=" + (&office{Deps: Deps{API: a}, shop: a.Shop}).sealSession(expiry)
}
