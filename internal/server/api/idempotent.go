package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/server/httpkit"
)

// once runs a handler at most once per idempotency key. The handler returns what
// it created instead of writing it, because the reply is stored in the same
// transaction, and nothing may be sent before that has committed.
func (a *API) once(create func(*gin.Context, database.Tx) (created any, caughtBy once.Layer, err error)) gin.HandlerFunc {
	return httpkit.Handle(func(c *gin.Context) error {
		reply, err := a.keyed(c, func(tx database.Tx) (idempotency.Reply, error) {
			created, caughtBy, err := create(c, tx)
			if err != nil {
				return idempotency.Reply{}, err
			}
			body, err := json.Marshal(created)
			return idempotency.Reply{Status: http.StatusCreated, Body: body, CaughtBy: caughtBy}, err
		})
		if err != nil {
			return err
		}
		httpkit.Replayed(c, reply.CaughtBy)
		c.Data(reply.Status, "application/json; charset=utf-8", reply.Body)
		return nil
	})
}

// awaited is once for a payment or a refund, which goes on after the commit. The
// key keeps its id, so a replay shows it as it stands now, not as it stood.
func awaited[T any](
	a *API,
	start func(*gin.Context, database.Tx) (uuid.UUID, once.Layer, error),
	await func(ctx context.Context, id uuid.UUID, started bool) (T, error),
) gin.HandlerFunc {
	return httpkit.Handle(func(c *gin.Context) error {
		reply, err := a.keyed(c, func(tx database.Tx) (idempotency.Reply, error) {
			id, caughtBy, err := start(c, tx)
			return idempotency.Reply{Status: http.StatusCreated, ResourceID: id, CaughtBy: caughtBy}, err
		})
		if err != nil {
			return err
		}
		current, err := await(c.Request.Context(), reply.ResourceID, reply.CaughtBy == "")
		if err == nil {
			httpkit.Replayed(c, reply.CaughtBy)
		}
		return answer(c, reply.Status, current, err)
	})
}

func (a *API) keyed(c *gin.Context, work func(database.Tx) (idempotency.Reply, error)) (idempotency.Reply, error) {
	// Read before the transaction opens, so that a slow upload holds no connection.
	body, err := httpkit.Body(c)
	if err != nil {
		return idempotency.Reply{}, err
	}
	// A token goes before a key that comes with it, or a new key would make it good again.
	if token := c.GetHeader("Submit-Token"); token != "" {
		return a.Tokens.Do(c.Request.Context(), caller(c), token, work)
	}
	key, err := idempotencyKey(c)
	if err != nil {
		return idempotency.Reply{}, err
	}
	// The ids and SKUs in a path match in any letter case.
	fingerprint := idempotency.Fingerprint(c.Request.Method, strings.ToLower(c.Request.URL.Path), body)
	return a.Keys.Do(c.Request.Context(), idempotency.Request{Owner: caller(c), Key: key, Fingerprint: fingerprint}, work)
}

const maxKeyLength = 100

func idempotencyKey(c *gin.Context) (string, error) {
	key := strings.TrimSpace(c.GetHeader("Idempotency-Key"))
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = key[1 : len(key)-1]
	}
	var wrong fault.Fields
	switch wrong.Optional("Idempotency-Key", &key, maxKeyLength); {
	case wrong != nil:
		return "", fault.New(fault.IdempotencyKeyInvalid, "%v", wrong.Err())
	case key == "":
		return "", fault.New(fault.IdempotencyKeyRequired,
			"This route needs an Idempotency-Key header: a new UUID for each new request, and the same one for each retry.")
	case uuid.Validate(key) == nil:
		return strings.ToLower(key), nil
	}
	return key, nil
}
