package idempotency

import (
	"context"
	"encoding/json"
	"time"
)

// Retries come within seconds or minutes. The rare later one reads PostgreSQL.
const cacheFor = 10 * time.Minute

// Cache is a fast first line in front of the keys table. It sees a reply only
// after the commit, so losing it or its contents costs nothing but time. That
// is why it has no errors: a cache in trouble answers quickly with a miss.
type Cache interface {
	Get(ctx context.Context, key string) (value []byte, found bool)
	Set(ctx context.Context, key string, value []byte, ttl time.Duration)
}

func (k Keys) recall(ctx context.Context, request Request) *Record {
	if k.Cache == nil {
		return nil
	}
	var record Record
	if value, found := k.Cache.Get(ctx, request.cacheKey()); !found || json.Unmarshal(value, &record) != nil {
		return nil
	}
	return &record
}

func (k Keys) remember(ctx context.Context, request Request, record Record) {
	if k.Cache == nil {
		return
	}
	if value, err := json.Marshal(record); err == nil {
		k.Cache.Set(ctx, request.cacheKey(), value, min(cacheFor, k.Retention))
	}
}

func (r Request) cacheKey() string { return r.Owner.String() + ":" + r.Key }
