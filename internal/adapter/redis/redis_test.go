package redis_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/adapter/redis"
	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/dev/testredis"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/once/idempotency"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var request = idempotency.Request{Key: "key", Fingerprint: []byte("the request")}

func answer(t *testing.T, keys idempotency.Keys, body string) string {
	t.Helper()
	reply, err := keys.Do(t.Context(), request, func(database.Tx) (idempotency.Reply, error) {
		return idempotency.Reply{Status: 201, Body: []byte(body)}, nil
	})
	require.NoError(t, err)
	return string(reply.Body)
}

func newKeys(t *testing.T, url string) idempotency.Keys {
	db := testdb.New(t)
	return idempotency.Keys{DB: db, Cache: testredis.Open(t, url, db), Retention: time.Hour}
}

func TestAReplyIsReplayedWithoutPostgreSQL(t *testing.T) {
	t.Parallel()
	keys := newKeys(t, testredis.Start(t).PatientURL())
	answer(t, keys, "first")

	require.NoError(t, keys.DB.Close())

	assert.Equal(t, "first", answer(t, keys, "second"))
}

func TestAReplyIsReplayedWithoutRedis(t *testing.T) {
	t.Parallel()
	server := testredis.Start(t)
	keys := newKeys(t, server.URL())
	answer(t, keys, "first")

	for _, mishap := range []func(){server.Flush, server.Pause, server.Kill} {
		mishap()
		assert.Equal(t, "first", answer(t, keys, "second"))
	}
}

func TestTwoShopsOnOneRedisKeepApart(t *testing.T) {
	t.Parallel()
	server := testredis.Start(t)
	ours, theirs := newKeys(t, server.PatientURL()), newKeys(t, server.PatientURL())

	assert.Equal(t, "ours", answer(t, ours, "ours"))
	assert.Equal(t, "theirs", answer(t, theirs, "theirs"))
	assert.Len(t, server.Keys("oncecart:*:reply:*"), 2)
}

func TestAPausedRedisIsAskedOnceAndItsLateClaimDoesNoHarm(t *testing.T) {
	t.Parallel()
	server, db := testredis.Start(t), testdb.New(t)
	client := testredis.Open(t, server.URL()+"?read_timeout=1s", db)
	store := guard.Layered{Front: client, Authority: guard.Postgres{DB: db}}
	run := func() error {
		return guard.Exclusive(t.Context(), store, "import", time.Hour, func(context.Context) error { return nil })
	}
	require.NoError(t, run())

	server.Pause()
	require.NoError(t, run())
	_, err := client.Claim(t.Context(), "key", uuid.New(), time.Hour)
	require.ErrorContains(t, err, "was not asked")

	server.Resume()
	racing.Until(t, "Redis is back", client.Up)
	assert.NoError(t, run())
}

func TestARedisThatIsDownAtTheStartIsUsedOnceItIsUp(t *testing.T) {
	t.Parallel()
	server := testredis.Start(t)
	server.Kill()
	client := testredis.Open(t, server.PatientURL(), testdb.New(t))
	require.False(t, client.Up())

	server.Restart()
	racing.Until(t, "Redis is back", client.Up)

	client.Set(t.Context(), "key", []byte("value"), time.Hour)
	value, _ := client.Get(t.Context(), "key")
	assert.Equal(t, "value", string(value))
}

func TestAMissOrAHangUpIsNoOutage(t *testing.T) {
	t.Parallel()
	client := testredis.Open(t, testredis.Start(t).PatientURL(), testdb.New(t))
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()

	_, found := client.Get(gone, "absent")

	assert.False(t, found)
	assert.True(t, client.Up())
}

func TestABadURLKeepsItsPasswordSecret(t *testing.T) {
	t.Parallel()
	_, err := redis.ParseURL("redis://:hunter2@127.0.0.1:port")

	require.ErrorContains(t, err, "not a Redis URL")
	assert.NotContains(t, err.Error(), "hunter2")
}
