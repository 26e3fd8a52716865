package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/customer"
)

const callerKey = "caller"

// The admin's keys need an owner too, and no customer has this id.
var adminID = uuid.Max

// caller panics on a route without authentication, which beats acting as nobody.
func caller(c *gin.Context) uuid.UUID { return c.MustGet(callerKey).(uuid.UUID) }

func (a *API) requireShopper(c *gin.Context) error {
	id, err := customer.Authenticate(a.read(c), bearer(c))
	if err == nil {
		c.Set(callerKey, id)
	}
	return err
}

// RequireAdmin refuses a request that does not bear the admin key.
func (a *API) RequireAdmin(c *gin.Context) error {
	if !a.IsAdminKey(bearer(c)) {
		return fault.New(fault.Unauthorized, `This route needs "Authorization: Bearer" with the shop's ADMIN_API_KEY.`)
	}
	c.Set(callerKey, adminID)
	return nil
}

// IsAdminKey compares digests, so that its timing tells neither the key nor its length.
func (a *API) IsAdminKey(key string) bool {
	given, wanted := sha256.Sum256([]byte(key)), sha256.Sum256([]byte(a.AdminKey))
	return key != "" && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

func bearer(c *gin.Context) string {
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func (a *API) createGuest(c *gin.Context) error {
	if err := httpkit.Decode(c, &struct{}{}); err != nil {
		return err
	}
	session, err := customer.SignIn(a.read(c), "", a.Shop.TokenTTL)
	return answer(c, http.StatusCreated, session, err)
}

func (a *API) createCustomerToken(c *gin.Context) error {
	var body struct {
		ExternalID string `json:"external_id"`
	}
	if err := httpkit.Decode(c, &body); err != nil {
		return err
	}
	var wrong fault.Fields
	if wrong.Required("external_id", &body.ExternalID, 200); wrong != nil {
		return wrong.Err()
	}
	session, err := customer.SignIn(a.read(c), body.ExternalID, a.Shop.TokenTTL)
	return answer(c, http.StatusCreated, session, err)
}

func (a *API) deleteCustomerTokens(c *gin.Context) error {
	return a.remove(c, func(tx database.Tx) error { return customer.SignOut(tx, httpkit.ID(c)) })
}
